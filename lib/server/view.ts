import { LRUCache } from "lru-cache";
import { nodeIn } from "@/lib/matrix/matrix";
import type { Report } from "@/lib/model/report";
import { condense, type Condensed } from "@/lib/share/condense";

const views = new WeakMap<Report, LRUCache<string, Condensed>>();

/** What a page with this query needs of a report. Viewers who look at the same thing share it. */
export function viewOf(report: Report, query: (name: string) => unknown): Condensed {
  const text = (name: string): string | undefined =>
    query(name) ? String(query(name)) : undefined;
  const focus = { group: text("group"), view: text("view"), cell: nodeIn(text("cell") ?? "") };
  const own = views.get(report) ?? new LRUCache({ max: 8 });
  const key = JSON.stringify(focus);
  const view = own.get(key) ?? condense(report, focus);
  views.set(report, own.set(key, view));
  return view;
}
