import type { Cause, Draft } from "../cause";
import { fromCells, nodesOf, who } from "../evidence";
import { healthOf } from "../health";

/** Red cells on paths that no workload uses would otherwise stand unexplained beside a healthy verdict. */
export const sidePathFailing: Cause = {
  id: "side-path-failing",
  find(facts) {
    if (facts.failures.length > 0) return [];
    const dead = facts.cells.filter((cell) => healthOf(cell) === "dead");
    const peers = dead.filter(({ target }) => target.kind === "peer");
    const upstreams = dead.filter(({ target }) => target.kind === "upstream");
    const notes: (Draft | false)[] = [
      peers.length > 0 && {
        severity: "info",
        title: `Some probes cannot be reached from ${who(facts, nodesOf(peers))}`,
        summary:
          "Policies and security groups often close these ports on purpose, and DNS does not use these paths today. A DNS pod that moves to such a node may not be reachable.",
        evidence: fromCells(peers, 3),
      },
      upstreams.length > 0 && {
        severity: "info",
        title: `The upstream ${upstreams[0]?.target.address} did not answer a probe directly`,
        summary:
          "Outside names still resolve, so either another upstream carries them, or only the DNS pods may reach this one.",
        evidence: fromCells(upstreams, 3),
      },
    ];
    return notes.filter((note) => note !== false);
  },
};
