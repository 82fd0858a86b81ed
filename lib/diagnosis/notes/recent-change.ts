import { duration } from "@/lib/model/words";
import type { Cause } from "../cause";
import { changesIn } from "../changes";

const HOUR = 3600;

export const recentChange: Cause = {
  id: "recent-change",
  find(facts) {
    const changes = changesIn(facts.snapshot, HOUR);
    const [latest] = changes;
    if (!latest) return [];
    const again = facts.run.retested
      ? " DNS pods changed while tests were failing, so the tests were run again; these are the later results."
      : "";
    return [
      {
        severity: "info",
        title: `DNS or its nodes last changed ${duration(facts.ageOf(latest.at))} earlier`,
        summary: `If trouble began then, start with that change.${again}`,
        evidence: changes.slice(0, 5).map(({ text, ref, at }) => ({
          text: `${duration(facts.ageOf(at))} earlier: ${text}`,
          ref,
        })),
      },
    ];
  },
};
