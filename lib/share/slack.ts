import { glanceAt } from "@/lib/matrix/glance";
import { SYMBOL } from "@/lib/matrix/square";
import type { Finding } from "@/lib/model/finding";
import type { Report } from "@/lib/model/report";
import { capitalised, count, utc } from "@/lib/model/words";

/** Slack cuts a message at 4,000 characters. */
const MAX_ROWS = 10;
const MAX_FINDINGS = 3;
const MAX_TEXT = 450;

const EMOJI = {
  healthy: ":white_check_mark:",
  degraded: ":warning:",
  broken: ":x:",
  inconclusive: ":grey_question:",
  running: ":hourglass:",
};

/** Safe inside a code block. Slack has entities for three characters, and no escape for a backtick. */
function code(raw: string): string {
  return raw
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("`", "'")
    .replaceAll("@", "@\u2060");
}

/** Nor has it one for `*`, `_` and `~`, which format nothing between two word joiners. */
function text(raw: string): string {
  const line = raw.replace(/\s+/g, " ");
  return code(line.length > MAX_TEXT ? `${line.slice(0, MAX_TEXT)}…` : line).replace(
    /[*_~]/g,
    "\u2060$&\u2060",
  );
}

function findingLines(
  { title, summary, cause, confidence, restartWarning }: Finding,
  index: number,
): string[] {
  return [
    ...(index > 0 ? [`*Also:* ${text(title)}`] : []),
    `*Cause:* \`${code(cause)}\`, ${confidence}. ${index === 0 ? text(summary) : ""}`.trim(),
    ...(restartWarning
      ? [`*Do not restart DNS.* ${index === 0 ? text(restartWarning) : ""}`.trim()]
      : []),
  ];
}

function matrixLines(report: Report): string[] {
  const { columns, rows } = glanceAt(report);
  if (columns.length === 0) return [];
  const table = [
    ["from", ...columns],
    ...rows
      .slice(0, MAX_ROWS)
      .map(({ nodes, states }) => [
        nodes.join().length < 30
          ? nodes.join(", ")
          : `${nodes[0]?.slice(0, 45)}${nodes.length > 1 ? ` +${nodes.length - 1}` : ""}`,
        ...states.map((state) => (state ? SYMBOL[state] : "")),
      ]),
  ];
  const widthOf = (column: number): number =>
    Math.max(...table.map((row) => row[column]?.length ?? 0));
  const lines = table.map((row) =>
    row
      .map((each, column) => each.padEnd(widthOf(column)))
      .join("  ")
      .trimEnd(),
  );
  if (rows.length > MAX_ROWS)
    lines.push(`and ${count(rows.length - MAX_ROWS, "more kind")} of row`);
  return ["```", ...lines.map(code), "```"];
}

/** A message in Slack's own markup. The link is bare, which works both pasted and through a webhook. */
export function toSlack(report: Report, url?: string): string {
  const verdict = report.verdict ?? "running";
  const faults = report.findings.filter(({ severity }) => severity !== "info");
  return [
    `${EMOJI[verdict]} *${capitalised(verdict)}:* DNS on ${text(report.context)}, ${utc(report.startedAt)}`,
    text(report.summary),
    ...faults.slice(0, MAX_FINDINGS).flatMap(findingLines),
    ...matrixLines(report),
    url ?? "",
  ].join("\n");
}
