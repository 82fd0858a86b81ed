"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { HISTORY_PAGE, type RunSummary } from "@/lib/model/report";
import { utc } from "@/lib/model/words";
import { VerdictBadge } from "../report/verdict-badge";
import { api } from "../shell/api";
import { Button } from "../ui/button";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { DeleteRun } from "./delete-run";

function Run({ run }: { run: RunSummary }): ReactNode {
  return (
    <li className="flex items-center gap-2 pr-2 hover:bg-page">
      <Link
        href={`/r/${run.id}`}
        prefetch={false}
        className="grid min-w-0 flex-1 items-center justify-items-start gap-x-3 gap-y-1.5 py-3 pl-4 sm:grid-cols-[8rem_minmax(0,1fr)]"
      >
        <VerdictBadge verdict={run.verdict} />
        <span>
          <span className="line-clamp-2 font-medium wrap-anywhere">{run.summary}</span>
          <span className="text-sm wrap-anywhere text-muted">
            {run.context} · {utc(run.startedAt)}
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
  const query = useQuery({
    queryKey: ["runs", before],
    queryFn: () => api<{ runs: RunSummary[] }>(`/api/runs?${new URLSearchParams({ before })}`),
    refetchInterval: 3000,
  });
  return (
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
            <h1 className="text-xl font-semibold tracking-tight">Runs</h1>
            <ul className="card divide-y overflow-hidden">
              {runs.map((run) => (
                <Run key={run.id} run={run} />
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
  );
}
