import { isFailing, mainFailure, type Cell } from "@/lib/model/cell";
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
  const subjects = (cells: Cell[]): unknown[] => cells.map(({ question }) => question.subject);
  const missing = subjects(facts.failed("alias-target", "user-target").filter(isDenied));
  const aliases = subjects(facts.asked("user-target"));
  const root = String(facts.dns.config.forwards.find(({ zone }) => zone === ".")?.to);
  const sameServers = facts.dns.config.forwards
    .filter(({ to }) => String(to) === root)
    .map(({ zone }) => zone);

  const claimed = facts.failures.filter((cell) => {
    const { purpose, subject = "" } = cell.question;
    // An alias whose target cannot be looked up comes back as a CNAME alone, which is an empty answer.
    if (
      ["alias", "alias-target", "user-target"].includes(purpose) ||
      (purpose === "user-name" && aliases.includes(subject))
    ) {
      return !missing.includes(subject) && mainFailure([cell]) !== "nxdomain";
    }
    if (purpose === "forward-zone") return sameServers.includes(subject);
    const forwarded =
      ["search-suffix", "outside-apex"].includes(purpose) ||
      (purpose === "user-name" && !cell.expected.address);
    return forwarded && !isDenied(cell) && mainFailure([cell]) !== "answer";
  });
  return [...claimed, ...facts.asked("user-uncached").filter(isFailing)];
}
