import type { Evidence } from "@/lib/model/finding";
import { sum } from "@/lib/model/lists";
import { clockAt, type Span, type Timeline } from "@/lib/model/timeline";
import { count, duration, listOf } from "@/lib/model/words";
import { lengthOf, overlap } from "./coincidence";

type Outage = Timeline["outages"][number];

/** Fewer failures than this, close together, are the background of a busy network. */
const OUTAGE_FAILURES = 3;
const SCATTERED_SHARE = 0.01;

export function totalsOf({ series }: Timeline): { sent: number; failed: number } {
  const asPods = series.filter(({ kind }) => kind !== "replica");
  return {
    sent: sum(
      asPods.flatMap(({ sent }) => sent),
      Number,
    ),
    failed: sum(
      asPods.flatMap(({ failed }) => failed),
      Number,
    ),
  };
}

/** The outages that count: each with several failures or, when failures are scattered but many, all. */
export function confirmedOutages(timeline: Timeline | undefined): Outage[] {
  if (!timeline) return [];
  const often = timeline.series.some(
    ({ kind, sent, failed }) =>
      kind !== "replica" && sum(failed, Number) >= Math.max(5, SCATTERED_SHARE * sum(sent, Number)),
  );
  return timeline.outages.filter(({ failed }) => often || failed >= OUTAGE_FAILURES);
}

/** The outages that lie mostly in times when slices and pods disagreed. kube-proxy lags both ends a little. */
export function whileSlicesLagged(timeline: Timeline | undefined): Outage[] {
  const padded =
    timeline?.disagreements.map(({ from, to }) => ({ from: from - 2, to: to + 2 })) ?? [];
  return confirmedOutages(timeline).filter(
    (outage) =>
      outage.failed >= OUTAGE_FAILURES && overlap([outage], padded) >= 0.75 * lengthOf(outage),
  );
}

export function when(timeline: Timeline, span: Span): string {
  return `from ${clockAt(timeline, span.from)} to ${clockAt(timeline, span.to + 1)} UTC`;
}

export function fromOutages(timeline: Timeline, outages: Outage[]): Evidence[] {
  return outages
    .toSorted((a, b) => b.failed - a.failed)
    .slice(0, 3)
    .map((outage) => ({
      text: `${count(outage.failed, "lookup")} failed in the ${duration(lengthOf(outage))} ${when(timeline, outage)}, on ${listOf(outage.nodes.toSorted())}.`,
      ref: { kind: "timeline", id: String(outage.from) },
    }));
}
