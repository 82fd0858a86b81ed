import type { Report } from "@/lib/model/report";

/** Stands in the built viewer where the report goes. */
export const REPORT_SLOT = "<!--report-->";

/** One file that opens with no network. `viewer` is the page's own components, bundled. */
export function toHtml(report: Report, viewer: string): string {
  // With no "<" left, nothing in a log line can end the element or open a comment.
  const data = JSON.stringify(report).replaceAll("<", "\\u003c");
  return viewer.replace(
    REPORT_SLOT,
    () => `<script id="report" type="application/json">${data}</script>`,
  );
}
