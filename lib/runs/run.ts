import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { asProblem } from "@/lib/model/problem";
import { needsFreshProbes, type Report } from "@/lib/model/report";
import { MAX_RUN_MS, type ProbePool } from "@/lib/probe/pool";
import type { RunStore } from "@/lib/store/run-store";
import { carryOut, type Job } from "./carry-out";
import { conclude, UNFINISHED } from "./conclude";
import { LiveReport } from "./live-report";
import { RunProbes } from "./run-probes";
import { keepFirstView } from "./views";

const HEARTBEAT_MS = 1000;
const SAVE_MS = 250;
const RETRY_MS = [500, 2000, 6000];
/** What each wave after the first adds to the time limit. */
const WAVE_MS = 60_000;

export type Order = Pick<Job, "connection" | "settings" | "nodes" | "waveSize"> & {
  pool: ProbePool;
  fresh: boolean;
};

/** One run in this process: keeps its stored report up to date, and sees it to its end. */
export class Run {
  /** Rejects only if the final report could not be stored. */
  readonly finished: Promise<Report>;
  private readonly live: LiveReport;
  private readonly controller = new AbortController();
  private ending: Parameters<typeof conclude>[1] = "complete";
  private saving?: NodeJS.Timeout;
  private unsaved = false;
  private ended = false;

  constructor(
    report: Report,
    order: Order,
    private readonly store: RunStore,
    private readonly onSaved: () => void,
  ) {
    setMaxListeners(0, this.controller.signal);
    this.live = new LiveReport(report, () => this.saveSoon());
    this.finished = this.execute(order);
  }

  get isWatch(): boolean {
    return this.live.report.request.watchSeconds !== undefined;
  }

  stop(ending: Run["ending"]): void {
    if (this.controller.signal.aborted) return;
    this.ending = ending;
    this.controller.abort(new Error(UNFINISHED[ending]));
  }

  private async execute(order: Order): Promise<Report> {
    const { live, store } = this;
    const { signal } = this.controller;
    const probes = new RunProbes(order.pool, live, order.fresh, signal);
    const deadline = setTimeout(
      () => this.stop("complete"),
      MAX_RUN_MS +
        WAVE_MS * Math.floor((order.nodes.length - 1) / order.waveSize) +
        1000 * (live.report.request.watchSeconds ?? 0),
    );
    const heartbeat = setInterval(() => {
      store.heartbeat(live.report.id).then(
        (goOn) => goOn || this.stop("cancelled"),
        () => {},
      );
    }, HEARTBEAT_MS);

    let findings: Report["findings"] = [];
    try {
      await carryOut({ ...order, probes, live, signal }).catch((error: unknown) => {
        live.set({ error: asProblem(error).toJSON() });
        this.stop("failed");
      });
      const report = conclude(live.report, this.ending, new Date().toISOString());
      findings = report.findings;
      await this.saveFinal(report);
      await keepFirstView(store, report);
      return report;
    } finally {
      this.ended = true;
      clearTimeout(deadline);
      clearInterval(heartbeat);
      clearTimeout(this.saving);
      const stale = needsFreshProbes(findings);
      // A bare pod blocks a drain.
      const cordoned = new Set(order.nodes.filter((node) => node.cordoned).map(({ name }) => name));
      probes.release((node) => !stale && !cordoned.has(node));
      this.onSaved();
    }
  }

  /** Hours of a watch should not be lost to a database that is failing over. */
  private async saveFinal(report: Report): Promise<void> {
    for (const wait of RETRY_MS) {
      try {
        return await this.store.update(report);
      } catch {
        await sleep(wait);
      }
    }
    await this.store.update(report);
  }

  /** Progress is a convenience: only a failure to store the final report is an error. */
  private saveSoon(): void {
    this.unsaved = true;
    this.saving ??= setTimeout(
      async () => {
        this.unsaved = false;
        // One write at a time: a pool of connections could let an older one land last.
        await this.store.update(this.live.report).then(this.onSaved, () => {});
        if (this.ended) return;
        this.saving = undefined;
        if (this.unsaved) this.saveSoon();
      },
      // The whole report is written each time, so a large one is written less often.
      SAVE_MS + this.live.size / 5,
    );
  }
}
