import { mainFailure, type Cell } from "@/lib/model/cell";
import type { Facts } from "./facts";
import { isDenied } from "./health";
import { recentLines } from "./logs";

// Readings of forwarded queries, which a bad upstream and an overloaded replica share.

/** The replicas whose log or counter says that they have turned queries away. */
export function replicasAtLimit(facts: Facts): string[] {
  return [
    ...recentLines(facts, facts.serving, "max-concurrent", "dnsmasq-full").map(
      ({ pod }) => pod.name,
    ),
    ...facts.snapshot.metrics
      .filter(({ concurrencyRejects }) => concurrencyRejects > 0)
      .map(({ pod }) => pod),
  ];
}

/** Other lookups that had to go the same way. A target that does not exist is its own fault. */
export function alsoUpstream(facts: Facts): Cell[] {
  const missing = facts
    .failed("alias-target")
    .filter(isDenied)
    .map(({ question }) => question.subject);
  const root = String(facts.dns.config.forwards.find(({ zone }) => zone === ".")?.to);
  const sameServers = facts.dns.config.forwards
    .filter(({ to }) => String(to) === root)
    .map(({ zone }) => zone);
  return [
    ...facts
      .failed("alias", "alias-target")
      .filter(
        (cell) => !missing.includes(cell.question.subject) && mainFailure([cell]) !== "nxdomain",
      ),
    ...facts
      .failed("search-suffix", "user-name", "outside-apex")
      .filter((cell) => !isDenied(cell) && mainFailure([cell]) !== "answer"),
    ...facts
      .failed("forward-zone")
      .filter(({ question }) => sameServers.includes(question.subject ?? "")),
  ];
}
