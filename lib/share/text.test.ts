import picocolors from "picocolors";
import { expect, test } from "vitest";
import { renderReport } from "@/lib/cli/render-report";
import { simulate, when } from "@/lib/diagnosis/fixtures/simulate";
import { toMarkdown } from "./markdown";

const report = simulate({ reply: when((q) => q.node === "c" && q.protocol === "tcp") });
const saying = (quote) => ({
  ...report,
  findings: [{ ...report.findings[0], evidence: [{ text: "Logged:", quote }] }],
});

test("Markdown has the verdict, the link and a row for each node", () => {
  const lines = toMarkdown(report, "http://127.0.0.1/r/1").split("\n");
  expect(lines[0]).toBe("## DNS on prod: Degraded");
  expect(lines.join()).toContain("[Full report](http://127.0.0.1/r/1)");
  expect(lines.find((line) => line.startsWith("| c |"))).toContain("▲ TCP fails");
});

test("text from the cluster stays text in Markdown", () => {
  const text = toMarkdown(saying("<img src=x> [a](b) | @here\n# big"), "u");
  expect(text).toContain('"\\<img src=x\\> \\[a\\](b) \\| @\u2060here \\# big"');
});

test("text from the cluster cannot drive the terminal, and a narrow one gets every column", () => {
  const text = renderReport(
    saying("\x1b]0;title\x07\x1b[2Jgone\r"),
    "u",
    picocolors.createColors(false),
    45,
  );
  expect(text).not.toMatch(/[^\P{Cc}\n]/u);
  expect(text).toContain("DNS on b");
  expect(
    text
      .split("\n")
      .filter((line) => line.includes("✓") && /^ {2}[a-f] /.test(line) && line.length > 45),
  ).toEqual([]);
});
