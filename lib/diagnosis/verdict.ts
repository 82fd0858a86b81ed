import { failedIn } from "@/lib/model/cell";
import { defined, sum } from "@/lib/model/lists";
import type { Report } from "@/lib/model/report";
import { capitalised, count, duration, listOf } from "@/lib/model/words";
import { Facts } from "./facts";
import { healthOf, isPathCell } from "./health";
import { insideControl } from "./stand-in";
import { totalsOf } from "./watched";

function whyInconclusive(report: Report, facts: Facts): string | undefined {
  if (report.status === "failed") return `The run failed: ${report.error?.message}`;
  if (report.status !== "complete")
    return `The run was ${report.status} before all tests were done.`;

  const missed = report.nodes.filter(({ testable, tested }) => testable && !tested);
  const [first] = missed.length > 0 ? missed : report.nodes;
  if (!report.nodes.some(({ tested }) => tested))
    return `${insideControl(facts)?.state === "pass" ? "Names resolve inside the pod, but no probe could test DNS itself" : "No node could be tested"}. ${first?.reason ?? "The cluster has none."}`;
  if (missed.length > 0) {
    return `No fault was found, but ${listOf(missed.map(({ name }) => name))} could not be tested. ${first?.reason}`;
  }
  const [gap] = report.timeline?.gaps ?? [];
  if (gap)
    return `No fault was found, but ${gap.node} could not be watched all along. ${capitalised(gap.reason)}`;
  const unproven = facts.cells.filter(
    (cell) =>
      isPathCell(cell) && facts.isInUse(cell) && cell.sent > 0 && healthOf(cell) === "unknown",
  );
  if (unproven.length > 0)
    return `Queries from ${unproven[0]?.node} failed, and could not be repeated to confirm it.`;
  return undefined;
}

/** How much a green result proves. */
function proof(report: Report, facts: Facts): string {
  const cells = report.cells.filter((cell) => facts.isInUse(cell));
  const queries = count(
    sum(cells, ({ sent }) => sent),
    "query",
    "queries",
  );
  const failed = sum(cells, failedIn);
  const total = Math.max(report.snapshot.nodes.length, report.nodes.length);
  const from = `from ${report.nodes.filter(({ tested }) => tested).length.toLocaleString("en")} of ${count(total, "node")}`;
  return failed === 0
    ? `No failure in ${queries} ${from}.`
    : `No lasting failure: ${failed} of ${queries} ${from} failed, ${cells.some(({ byChance }) => byChance) ? "scattered over nodes and DNS pods" : "and did not recur"}.`;
}

function watched({ timeline }: Report): string | undefined {
  if (!timeline) return undefined;
  const { sent, failed } = totalsOf(timeline);
  return `In a watch of ${duration(timeline.seconds)}, ${failed === 0 ? "none" : `only ${failed}`} of ${count(sent, "lookup")} failed.`;
}

export function verdictOf(
  report: Report,
  facts = new Facts(report),
): Pick<Report, "verdict" | "summary"> {
  const [first] = report.findings;
  if (first && first.severity !== "info") {
    return {
      verdict: first.severity === "critical" ? "broken" : "degraded",
      summary: `${first.title}.`,
    };
  }
  const falseAlarm = report.findings.find(
    ({ cause }) =>
      cause === "busybox-nslookup" ||
      (cause === "harmless-slice-conflict" &&
        report.sighting?.nameless &&
        report.sighting.symptom === "none"),
  );
  const doubt = whyInconclusive(report, facts);
  return doubt
    ? { verdict: "inconclusive", summary: doubt }
    : {
        verdict: "healthy",
        summary: defined([
          falseAlarm && `${falseAlarm.title}.`,
          proof(report, facts),
          watched(report),
        ]).join(" "),
      };
}
