import { isFailing, type Cell } from "@/lib/model/cell";
import { Hop } from "@/lib/model/finding";
import type { Report } from "@/lib/model/report";
import { Facts } from "./facts";
import { isPathCell } from "./health";

/** `affected` is a hop that fails only because another is broken. */
export type HopState = "ok" | "broken" | "degraded" | "affected" | "untested";

function hopOf(cell: Cell): Hop | undefined {
  const { purpose } = cell.question;
  if (purpose === "outside-name") return "upstream";
  if (purpose === "search-suffix" || purpose === "search-domain") return "pod";
  if (!isPathCell(cell)) return undefined;
  if (cell.target.kind === "dns-pod") return "dns-pods";
  return cell.target.kind === "service" ? "service" : "nameserver";
}

/** The state of each hop from a pod to the upstream, for the path diagram. */
export function hopStates(report: Report): { hop: Hop; state: HopState }[] {
  const facts = new Facts(report);
  const faults = report.findings.filter(({ severity }) => severity !== "info");
  const stateOf = (hop: Hop): HopState => {
    const blamed = faults.find((finding) => finding.hop === hop);
    if (blamed) return blamed.severity === "critical" ? "broken" : "degraded";
    const cells = report.cells.filter(
      (cell) => hopOf(cell) === hop && cell.sent > 0 && facts.isInUse(cell),
    );
    if (faults.length > 0 && cells.some(isFailing)) return "affected";
    return cells.length > 0 || (hop === "pod" && facts.probed.length > 0) ? "ok" : "untested";
  };
  return Hop.options.map((hop) => ({ hop, state: stateOf(hop) }));
}
