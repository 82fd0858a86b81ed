import { EventEmitter } from "node:events";
import { LRUCache } from "lru-cache";
import { Problem } from "@/lib/model/problem";
import { HISTORY_PAGE, type Report, type RunSummary } from "@/lib/model/report";
import type { Condensed, Focus } from "@/lib/share/condense";
import { importedReport } from "@/lib/share/import";
import { HEARTBEAT_EXPIRY_MS, type RunStore } from "@/lib/store/run-store";
import { conclude } from "./conclude";
import { keepFirstView, viewOf } from "./views";

/** How soon a run of another process is seen to move. Our own runs wake their followers. */
const POLL_MS = 250;
const MAX_CACHED_CELLS = 20_000;

function notFound(): Problem {
  return new Problem(
    "not_found",
    "There is no report with this id.",
    "It may have been deleted, or belong to another data directory.",
  );
}

/** Reads stored reports, whichever process wrote them. */
export class Reports {
  private readonly changes = new EventEmitter().setMaxListeners(0);
  /** By id and revision, so that fifty viewers of one run cost one read. Sized in cells. */
  private readonly parsed = new LRUCache<string, Report, string>({
    maxSize: MAX_CACHED_CELLS,
    sizeCalculation: ({ cells, snapshot }) =>
      Math.min(MAX_CACHED_CELLS, 1000 + cells.length + snapshot.nodes.length),
    ttl: 60_000,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: id }) => this.store.get(id),
  });

  private unreachableAt = 0;

  constructor(
    private readonly store: RunStore,
    private readonly isOurs: (id: string) => boolean,
  ) {}

  changed(id: string): void {
    this.changes.emit(id);
  }

  async get(id: string): Promise<Report> {
    const report = await this.parsed.fetch(`${id} ${await this.revision(id)}`, { context: id });
    if (!report) throw notFound();
    return report;
  }

  /** What a page needs of the report. */
  async view(id: string, focus: Focus = {}): Promise<Condensed> {
    await this.revision(id);
    const kept = Object.values(focus).some(Boolean) ? undefined : await this.store.firstView(id);
    return (kept as Condensed | undefined) ?? viewOf(await this.get(id), focus);
  }

  async list(before?: string): Promise<RunSummary[]> {
    const running = (await this.store.list(HISTORY_PAGE, before)).filter(
      ({ status }) => status === "running",
    );
    await Promise.allSettled(running.map(({ id }) => this.revision(id)));
    return this.store.list(HISTORY_PAGE, before);
  }

  /** Stores a report that was made elsewhere, and gives its id here. */
  async import(json: unknown, by?: string): Promise<string> {
    const report = importedReport(json, by);
    await this.store.create(report, "import");
    await keepFirstView(this.store, report);
    return report.id;
  }

  deleteOlderThan(seconds: number): Promise<void> {
    return this.store.deleteBefore(new Date(Date.now() - seconds * 1000).toISOString());
  }

  async delete(id: string): Promise<void> {
    if ((await this.get(id)).status === "running") {
      throw new Problem("run_in_progress", "This run is still under way.", "Cancel it first.");
    }
    await this.store.delete(id);
  }

  /** Yields the report now and whenever it changes, up to its final form. */
  async *follow(id: string, signal?: AbortSignal): AsyncGenerator<Report> {
    let seen: number | undefined;
    while (!signal?.aborted) {
      const revision = await this.revision(id);
      if (revision === seen) {
        await this.nextChange(id);
        continue;
      }
      seen = revision;
      const report = await this.get(id);
      yield report;
      if (report.status !== "running") return;
    }
  }

  /** The stored revision, after closing the run if its owner has died. */
  private async revision(id: string): Promise<number> {
    const state = await this.store.state(id).catch((error: unknown) => {
      this.unreachableAt = Date.now();
      throw error;
    });
    if (!state) throw notFound();
    // While the store was out of reach, no owner could say that it is alive.
    const silentFor = Date.now() - Math.max(Date.parse(state.heartbeat_at), this.unreachableAt);
    if (state.status !== "running" || silentFor < HEARTBEAT_EXPIRY_MS || this.isOurs(id))
      return state.revision;
    const report = await this.store.get(id);
    if (report) await this.store.update(conclude(report, "interrupted", state.heartbeat_at));
    return state.revision + 1;
  }

  private nextChange(id: string): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.changes.off(id, wake);
        resolve();
      };
      const timer = setTimeout(wake, POLL_MS);
      this.changes.on(id, wake);
    });
  }
}
