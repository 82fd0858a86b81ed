import { defined } from "@/lib/model/lists";
import { latency } from "@/lib/model/words";
import type { Cause } from "../cause";
import { cellsOf, isSlow } from "../direct";
import { fromCells, nodesOf, repeatStep, who } from "../evidence";

/** More than a round trip to the other side of the world. */
const SLOW_MS = 500;

export const slowLookups: Cause = {
  id: "slow-lookups",
  effectOf: ["dns-overloaded"],
  find(facts) {
    const cells = defined(facts.routes("nameserver").map(({ udp }) => udp)).filter((cell) =>
      isSlow(facts, cell, SLOW_MS),
    );
    const nodes = nodesOf(cells);
    const [node] = nodes;
    if (!node) return [];
    return [
      {
        severity: "warning",
        title: `A cluster name takes ${latency(cells[0]?.latencyMs?.median ?? 0)} to resolve on ${who(facts, nodes)}`,
        summary:
          "Queries are answered, but it should take about a millisecond, and an application's lookup makes up to ten of them.",
        nodes: facts.where(nodes),
        evidence: [...fromCells(cells), ...fromCells(cellsOf(facts.routes("dns-pod", node)))],
        confirm: repeatStep(facts, cells, "Read the query time."),
        fix: [
          {
            text: "Run again with the DNS pods' own nodes included. If it is slow there too, the pods are overloaded; if not, look at the network in between.",
          },
        ],
      },
    ];
  },
};
