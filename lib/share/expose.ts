import { createHash } from "node:crypto";
import type { Report } from "@/lib/model/report";
import type { Exposure } from "@/lib/model/sharing";
import { Mask } from "./mask/mask";
import { withoutLogs } from "./without-logs";

/** The copy of a report that leaves the team. It names no report of this server, not even its own. */
export function expose(report: Report, { logs, masked }: Exposure): Report {
  const shown = masked ? new Mask(report).report() : report;
  const copy = logs ? shown : withoutLogs(shown);
  const id = createHash("sha256").update(report.id).digest("hex").slice(0, 32);
  return { ...copy, id, request: { ...copy.request, previous: undefined } };
}

/** A page's query string, for a link to that copy. A cell's id holds a node's name and an address. */
export function exposeView(report: Report, view: string, { masked }: Exposure): string {
  const mask = masked ? new Mask(report) : undefined;
  const query = new URLSearchParams(
    [...new URLSearchParams(view)].map(([key, value]) => [
      key,
      mask && /^(cell|focus|group|folded|open|q)$/.test(key) ? mask.text(value) : value,
    ]),
  );
  query.delete("context");
  return query.size > 0 ? `?${query}` : "";
}

/** What is exported, and its link. The link of a masked copy would hold the key to its mask. */
export function exportedCopy(
  report: Report,
  exposure: Exposure,
  origin: string,
): { report: Report; url?: string } {
  return {
    report: exposure.logs && !exposure.masked ? report : expose(report, exposure),
    url: exposure.masked ? undefined : `${origin}/r/${report.id}`,
  };
}
