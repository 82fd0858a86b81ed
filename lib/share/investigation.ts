import { describeCoincidence, worthTelling } from "@/lib/diagnosis/coincidence";
import { lookupResult, lookupTitle, tracedNames, traceOf } from "@/lib/diagnosis/trace";
import { fromOutages, totalsOf } from "@/lib/diagnosis/watched";
import { outcomeWord } from "@/lib/model/cell";
import { defined } from "@/lib/model/lists";
import type { Report } from "@/lib/model/report";
import { count, duration, latency, listOf } from "@/lib/model/words";

export interface TextSection {
  heading: string;
  lines: string[];
}

function traceSection(report: Report, name: string): TextSection {
  const { conclusion, expectation, walks, chain, lookups } = traceOf(report, name);
  const lines = [
    conclusion,
    expectation,
    ...walks.flatMap(({ nodes, steps, cost }) => [
      ...steps.map(
        (step, index) =>
          `Step ${index + 1}${walks.length > 1 ? ` on ${listOf(nodes)}` : ""}: ${step.name}, ${outcomeWord(step.outcome)}${step.ms ? ` in ${latency(step.ms)}` : ""}`,
      ),
      cost,
    ]),
    chain.length > 0 ? `Answer: ${chain.join(", ")}` : undefined,
    ...lookups.map((lookup) => `${lookupTitle(lookup)}: ${lookupResult(lookup)}`),
  ];
  return { heading: `Trace of ${name}`, lines: defined(lines) };
}

/** The pasted error, the traces and the watch as plain text, for the terminal and for Markdown. */
export function investigationOf(report: Report): TextSection[] {
  const { sighting, timeline } = report;
  const totals = timeline && totalsOf(timeline);
  return defined([
    sighting && { heading: `What was pasted (${sighting.tool})`, lines: [sighting.meaning] },
    ...tracedNames(report).map((name) => traceSection(report, name)),
    timeline && {
      heading: `Watched for ${duration(timeline.seconds)}`,
      lines: [
        `${totals?.failed} of ${count(totals?.sent ?? 0, "lookup")} failed.`,
        ...fromOutages(timeline, timeline.outages).map(({ text }) => text),
        ...worthTelling(timeline).map(describeCoincidence),
        ...timeline.gaps.map(({ node, reason }) => `${node} was not watched all along: ${reason}`),
      ],
    },
  ]);
}
