import { compare as compareReports, type Comparison } from "@/lib/compare/compare";
import { utc } from "@/lib/model/words";
import { squareText } from "@/lib/share/table";
import { withRuntime, type Flags } from "./options";
import { storedReport } from "./report-source";
import { plain, print } from "./terminal";

const SIGNS = { removed: "-", added: "+", same: " " };

function render({
  before,
  after,
  findings,
  tests,
  unchangedTests,
  objects,
  files,
}: Comparison): string {
  const side = (square: Comparison["tests"][number]["before"]): string =>
    square ? squareText(square) : "not asked";
  return [
    ...Object.entries({ Before: before, "After ": after }).map(
      ([title, run]) =>
        `${title}  ${run.verdict ?? "running"} on ${run.context}, ${utc(run.startedAt)}`,
    ),
    "",
    ...findings.map(({ change, title }) => `${change.padEnd(8)}${title}`),
    ...tests.map(
      (test) =>
        `${test.change.padEnd(8)}${test.place}: ${side(test.before)} -> ${side(test.after)}`,
    ),
    `${unchangedTests} other tests are as they were.`,
    ...objects.flatMap(({ what, removed, added }) => [
      "",
      what,
      ...removed.map((text) => `- ${text}`),
      ...added.map((text) => `+ ${text}`),
    ]),
    ...files.flatMap(({ key, lines }) => [
      "",
      key,
      ...lines.map(({ change, text }) => `${SIGNS[change]} ${text}`),
    ]),
    "",
  ].join("\n");
}

export async function compare(flags: Flags, before: string, after: string): Promise<number> {
  return withRuntime(flags, async (runtime) => {
    const comparison = compareReports(
      await storedReport(runtime, before),
      await storedReport(runtime, after),
    );
    await print(
      flags.json ? `${JSON.stringify(comparison, null, 2)}\n` : plain(render(comparison)),
    );
    return 0;
  });
}
