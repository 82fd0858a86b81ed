import { failedIn, mainFailure, outcomeWord, type Cell } from "@/lib/model/cell";
import { CONTROL_NAME, type Lookup } from "@/lib/model/investigation";
import { groupBy, sum, unique } from "@/lib/model/lists";
import { count, listOf } from "@/lib/model/words";
import type { Draft } from "./cause";
import { locate } from "./direct";
import { fromCells, fromLookups, nodesOf, repeatStep, serverName, who } from "./evidence";
import type { Facts } from "./facts";
import { healthOf, isPathCell } from "./health";
import { insideControl } from "./stand-in";

export const UNEXPLAINED = "unexplained-failure";

function pathName(cell: Cell): string {
  return isPathCell(cell) ? serverName(cell.target) : (cell.question.subject ?? cell.question.name);
}

/** The pattern of the failures that no cause accounts for. */
export function unexplained(facts: Facts, cells: Cell[]): Draft {
  const nodes = nodesOf(cells);
  const direct = cells.filter(({ target }) => target.kind === "dns-pod");
  const pathsOf = (node: string): string =>
    listOf(unique(cells.filter((cell) => cell.node === node).map(pathName)), 6);
  const patterns = [...groupBy(nodes, pathsOf)]
    .slice(0, 3)
    .map(([paths, alike]) => `From ${listOf(alike)}: ${paths}.`);
  const outage = cells.some(
    (cell) =>
      isPathCell(cell) &&
      cell.target.kind === "nameserver" &&
      cell.protocol === "udp" &&
      healthOf(cell) === "dead",
  );
  const located = String(nodesOf(direct)) === String(nodes) ? locate(direct) : nodes;
  const place =
    located.length < nodes.length ? `at the DNS pod on ${located[0]}` : `from ${who(facts, nodes)}`;
  return {
    severity: outage ? "critical" : "warning",
    confidence: "possible",
    title: `Lookups fail ${place}, and no known cause fits`,
    summary: `${count(sum(cells, failedIn), "query", "queries")} failed, mostly as ${outcomeWord(mainFailure(cells))}. ${patterns.join(" ")}`,
    nodes: facts.where(located),
    evidence: fromCells(cells, 4),
    confirm: repeatStep(facts, cells),
    fix: [
      {
        text: "Compare the failing rows and columns with those that pass, and read the DNS pods' logs.",
      },
    ],
    notRuledOut: facts.snapshot.gaps.map(({ message }) => `What could not be read. ${message}`),
    explains: cells,
  };
}

/** A real resolver failed, although our own queries show no reason for it. */
export function unexplainedLookups(facts: Facts, lookups: Lookup[]): Draft {
  const names = unique(lookups.map(({ name }) => name));
  const inside = lookups.some(({ by }) => by === "pod");
  const control = insideControl(facts)?.state;
  let summary =
    facts.probed.length > 0
      ? "The probe's own queries from the same node pass."
      : "No probe could run, so there is nothing to compare it with.";
  if (control)
    summary += ` Inside the pod, ${CONTROL_NAME} ${control === "pass" ? "resolves, so it does reach cluster DNS" : "fails too"}.`;
  return {
    severity: "warning",
    confidence: "possible",
    title: `${listOf(names)} cannot be resolved ${inside ? `inside ${facts.run.subject?.name}` : `with ${listOf(unique(lookups.map(({ by }) => by)))}`}, and no known cause fits`,
    summary,
    nodes: nodesOf(lookups),
    names,
    evidence: fromLookups(lookups),
    fix: [
      {
        text: inside
          ? "Compare the pod's /etc/resolv.conf with the probe's, and look at its mesh, policies and security groups."
          : "Ask for the name's AAAA record too: musl fails if either family does.",
      },
    ],
  };
}
