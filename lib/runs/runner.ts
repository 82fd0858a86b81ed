import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { readSubject } from "@/lib/cluster/subject";
import { effectiveDnsPolicy } from "@/lib/model/investigation";
import { defined, unique } from "@/lib/model/lists";
import { whyNotTestable } from "@/lib/model/nodes";
import { Problem } from "@/lib/model/problem";
import type { Report } from "@/lib/model/report";
import type { RunRequest } from "@/lib/model/request";
import { type Settings } from "@/lib/model/settings";
import type { Snapshot } from "@/lib/model/snapshot";
import { chooseNodes } from "@/lib/plan/choose-nodes";
import { inWaveOrder } from "@/lib/plan/waves";
import { isOpenShift, probeManifest, type Template } from "@/lib/probe/manifest";
import type { RunStore } from "@/lib/store/run-store";
import type { Contexts } from "./contexts";
import { newReport } from "./new-report";
import { withPaste } from "./question";
import { Run } from "./run";

const MAX_CONCURRENT_RUNS = 8;

/** Starts runs, and stops those of this process. */
export class Runner {
  private readonly owner = randomBytes(8).toString("hex");
  private readonly active = new Map<string, Run>();
  private starting = 0;
  private closed = false;

  constructor(
    private readonly contexts: Contexts,
    private readonly store: RunStore,
    private readonly agent: string,
    private readonly onChange: (id: string) => void,
  ) {}

  /** Counts the runs of this process that are under way. */
  get running(): number {
    return this.active.size + this.starting;
  }

  async start(
    request: RunRequest,
    ranBy?: string,
  ): Promise<{ id: string; finished: Promise<Report> }> {
    if (this.running >= MAX_CONCURRENT_RUNS) {
      throw new Problem(
        "too_many_runs",
        `${MAX_CONCURRENT_RUNS} runs are under way already.`,
        "Wait for one, or cancel it.",
      );
    }
    this.starting++;
    try {
      return await this.launch(request, ranBy);
    } finally {
      this.starting--;
    }
  }

  /** The pod that a run would create on the node. */
  async manifest(context: string | undefined, node: string): Promise<object> {
    const connection = this.contexts.connection(context);
    const { effective } = await this.contexts.settings(connection);
    const template = this.template(effective, await connection.read(effective));
    return probeManifest(template, {
      name: "dnstriage-example",
      node,
      resolver: "workload",
      lowPorts: true,
    });
  }

  isActive(id: string): boolean {
    return this.active.has(id);
  }

  /** Stops the run at once if it is ours. Another owner sees the flag at its next heartbeat. */
  async cancel(id: string): Promise<void> {
    this.active.get(id)?.stop("cancelled");
    await this.store.requestCancel(id);
  }

  /** Takes no more runs, and interrupts those that do not end within the grace. A watch gets none. */
  async close(graceMs = 0): Promise<void> {
    this.closed = true;
    const runs = [...this.active.values()];
    const brief = runs.filter((run) => !run.isWatch).map((run) => run.finished);
    await Promise.race([Promise.allSettled(brief), sleep(graceMs)]);
    for (const run of runs) run.stop("interrupted");
    await Promise.allSettled(runs.map((run) => run.finished));
  }

  template({ namespace, probeImage, overlay }: Settings, snapshot: Snapshot): Template {
    const { owner, agent } = this;
    return {
      namespace,
      probeImage,
      overlay,
      owner,
      agent,
      openShift: isOpenShift(snapshot.apiGroups),
    };
  }

  private async launch(
    asked: RunRequest,
    ranBy?: string,
  ): Promise<{ id: string; finished: Promise<Report> }> {
    const { request, sighting } = withPaste(asked);
    const connection = this.contexts.connection(request.context);
    const subject = request.like ? await readSubject(connection.api, request.like) : undefined;
    const { effective } = await this.contexts.settings(connection);
    const settings = { ...effective, namespace: subject?.namespace ?? effective.namespace };
    const [snapshot] = await Promise.all([
      connection.read(settings, request.names),
      connection.sweep(settings.namespace),
    ]);
    const choice = chooseNodes(snapshot, {
      ...request,
      nodes: unique([...request.nodes, ...defined([subject?.node])]),
    });
    if (this.closed) throw new Problem("shutting_down", "dnstriage is shutting down.");

    const report = { ...newReport(request, settings, snapshot, choice), sighting, subject, ranBy };
    const { id } = report;
    await this.store.create(report, this.owner);
    const waveSize = request.watchSeconds ? Infinity : connection.budget.limits.waveSize;
    const nodes = inWaveOrder(
      snapshot,
      choice.nodes.filter((node) => !whyNotTestable(node)),
      waveSize,
    );
    const pool = connection.pool({
      ...this.template(settings, snapshot),
      dnsPolicy: subject && effectiveDnsPolicy(subject),
      dnsConfig: subject?.dnsConfig,
      hostNetwork: request.hostNetwork || undefined,
    });
    const run = new Run(
      report,
      { connection, settings, nodes, waveSize, pool, fresh: request.fresh },
      this.store,
      () => this.onChange(id),
    );
    this.active.set(id, run);
    void Promise.allSettled([run.finished]).then(() => this.active.delete(id));
    return { id, finished: run.finished };
  }
}
