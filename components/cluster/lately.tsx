import type { ReactNode } from "react";
import { changesIn } from "@/lib/diagnosis/changes";
import { groupEvents, groupLines, isOver } from "@/lib/diagnosis/digest";
import type { Snapshot } from "@/lib/model/snapshot";
import { count, listOf, secondsBetween } from "@/lib/model/words";
import { RefLink } from "../ui/reference";
import { Section } from "../ui/section";
import { StateIcon } from "../ui/state";
import { Ago } from "../ui/time";

const DAY = 24 * 3600;
const MAX_GROUPS = 8;
const STILL_FRESH_SECONDS = 300;

export function Changes({ snapshot }: { snapshot: Snapshot }): ReactNode {
  const changes = changesIn(snapshot, DAY).slice(0, MAX_GROUPS);
  return (
    <Section title="Changed in the last day">
      <ul className="card divide-y text-sm">
        {changes.length === 0 && (
          <li className="px-4 py-2.5 text-muted">
            No new DNS pod, Corefile edit or node was seen.
          </li>
        )}
        {changes.map(({ text, ref, at }) => (
          <li key={text} className="flex justify-between gap-4 px-4 py-2.5">
            <span className="wrap-anywhere">{text}</span>
            <span className="text-muted">
              <RefLink to={ref}>
                <Ago time={at} now={snapshot.takenAt} />
              </RefLink>
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** Log lines and warning events, with repeats folded and known ones explained. */
export function Digest({ snapshot }: { snapshot: Snapshot }): ReactNode {
  const { logs, events, takenAt } = snapshot;
  const warnings = events.filter((event) => event.type !== "Normal" && !isOver(event, snapshot));
  const groups = [...groupLines(logs), ...groupEvents(warnings, snapshot)]
    .sort((a, b) => Number(a.harmless) - Number(b.harmless))
    .slice(0, MAX_GROUPS);
  if (groups.length === 0) return null;
  return (
    <Section title="In the logs and events">
      <ul className="card divide-y text-sm">
        {groups.map(({ text, meaning, harmless, count: times, sources, at, ref }) => (
          <li key={`${ref.id} ${ref.line}`} className="flex gap-2.5 px-4 py-2.5">
            <StateIcon
              tone={
                harmless || secondsBetween(at, takenAt) > STILL_FRESH_SECONDS ? "info" : "partial"
              }
              className="mt-[3px] size-3.5"
            />
            <div className="min-w-0 space-y-0.5">
              {meaning && <p>{meaning}</p>}
              <p className="line-clamp-2 mono text-muted">{text}</p>
              <p className="text-xs text-muted">
                <RefLink to={ref}>
                  {count(times, "time")}, last <Ago time={at} now={takenAt} />
                </RefLink>
                , from {listOf(sources, 2)}
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
