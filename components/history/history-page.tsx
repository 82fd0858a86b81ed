"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { parseAsArrayOf, parseAsString, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { HISTORY_PAGE, type RunSummary } from "@/lib/model/report";
import { utc } from "@/lib/model/words";
import { Examples } from "../examples/examples";
import { VerdictBadge } from "../report/verdict-badge";
import { api } from "../shell/api";
import { Button } from "../ui/button";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { Moment } from "../ui/time";
import { DeleteRun } from "./delete-run";
import { ImportReport } from "./import-report";

function Run({
  run,
  picked,
  onPick,
}: {
  run: RunSummary;
  picked: boolean;
  onPick(): void;
}): ReactNode {
  return (
    <li className="flex items-center pr-2 pl-4 hover:bg-page">
      <input
        type="checkbox"
        aria-label={`Compare the report of ${utc(run.startedAt)}`}
        checked={picked}
        onChange={onPick}
      />
      <Link
        href={`/r/${run.id}`}
        prefetch={false}
        className="grid min-w-0 flex-1 items-center justify-items-start gap-x-3 gap-y-1.5 py-3 pl-4 sm:grid-cols-[8rem_minmax(0,1fr)]"
      >
        <VerdictBadge verdict={run.verdict} />
        <span>
          <span className="line-clamp-2 font-medium wrap-anywhere">{run.summary}</span>
          <span className="text-sm wrap-anywhere text-muted">
            {run.context} · <Moment time={run.startedAt} />
            {run.ranBy && ` · by ${run.ranBy}`}
            {run.status !== "complete" && ` · ${run.status}`}
          </span>
        </span>
      </Link>
      <DeleteRun run={run} />
    </li>
  );
}

export function HistoryPage(): ReactNode {
  const [before, setBefore] = useQueryState("before", { defaultValue: "", history: "push" });
  const [picked, setPicked] = useQueryState(
    "compare",
    parseAsArrayOf(parseAsString).withDefault([]),
  );
  const pick = (id: string): void =>
    void setPicked(
      picked.includes(id) ? picked.filter((each) => each !== id) : [...picked, id].slice(-2),
    );
  const router = useRouter();
  const compare = (runs: RunSummary[]): void => {
    // The list is newest first. A run picked on an earlier page is newer than any here.
    const [after, before] = picked.toSorted(
      (a, b) => runs.findIndex(({ id }) => id === a) - runs.findIndex(({ id }) => id === b),
    );
    router.push(`/compare?before=${before}&after=${after}`);
  };
  const query = useQuery({
    queryKey: ["runs", before],
    queryFn: () => api<{ runs: RunSummary[] }>(`/api/runs?${new URLSearchParams({ before })}`),
    refetchInterval: 3000,
  });
  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center gap-1.5">
        <h1 className="mr-auto text-xl font-semibold tracking-tight">Runs</h1>
        <Button disabled={picked.length < 2} onClick={() => compare(query.data?.runs ?? [])}>
          {picked.length < 2 ? "Tick two to compare" : "Compare"}
        </Button>
        <ImportReport />
      </div>
      <Loaded query={query} waiting="Reading the stored runs">
        {({ runs }) =>
          runs.length === 0 ? (
            <Empty title={before ? "No older runs" : "No runs yet"}>
              Each run is stored here, and its link works even when the cluster is gone.{" "}
              <Link href="/" className="link">
                Start one
              </Link>
              .
            </Empty>
          ) : (
            <>
              <ul className="card divide-y overflow-hidden">
                {runs.map((run) => (
                  <Run
                    key={run.id}
                    run={run}
                    picked={picked.includes(run.id)}
                    onPick={() => pick(run.id)}
                  />
                ))}
              </ul>
              {runs.length === HISTORY_PAGE && (
                <Button onClick={() => void setBefore(runs.at(-1)?.startedAt ?? "")}>
                  Older runs
                </Button>
              )}
            </>
          )
        }
      </Loaded>
      {query.data?.runs.length === 0 && <Examples />}
    </div>
  );
}
