import type { KubeConfig } from "@kubernetes/client-node";
import { readBackground, type Background } from "@/lib/cluster/background";
import { readSnapshot } from "@/lib/cluster/snapshot";
import { Api } from "@/lib/kube/api";
import { Mirror } from "@/lib/kube/mirror";
import { NodeObject } from "@/lib/kube/objects/node";
import { ServiceObject } from "@/lib/kube/objects/service";
import { qualified } from "@/lib/model/pods";
import type { ClusterView } from "@/lib/model/report";
import type { Budgets, Settings } from "@/lib/model/settings";
import type { Node, Snapshot } from "@/lib/model/snapshot";
import { watchBudgets } from "@/lib/plan/ticks";
import { Budget } from "@/lib/probe/budget";
import type { Template } from "@/lib/probe/manifest";
import { ProbePool } from "@/lib/probe/pool";
import { sweep } from "@/lib/probe/sweep";
import { ClusterFeed } from "./cluster-feed";

const SLOW_CHANGE_MS = 30_000;

/** All that one process holds for one kubeconfig context. */
export class Connection {
  readonly api: Api;
  readonly budget: Budget;
  readonly watchBudget: Budget;
  /** The nameserver that probes were given, once it turned out to be another Service's. */
  nameserver?: string;
  private readonly pools = new Map<string, ProbePool>();
  private readonly mirrors: { nodes: Mirror<Node>; services: Mirror<ServiceObject> };
  private background?: { reading: Promise<Background>; at: number };
  private readonly swept = new Map<string, number>();
  private feed?: { key: string; feed: ClusterFeed };

  constructor(config: KubeConfig, budgets: Budgets) {
    this.api = new Api(config);
    this.mirrors = {
      nodes: new Mirror(this.api, { resource: "nodes" }, NodeObject, ({ name }) => name),
      services: new Mirror(this.api, { resource: "services" }, ServiceObject, ({ service }) =>
        qualified(service),
      ),
    };
    this.budget = new Budget(budgets);
    this.watchBudget = new Budget(watchBudgets(budgets));
  }

  /** The objects as they are now, without logs. Where a verdict hangs on a Service, no watch is trusted. */
  read(settings: Settings, typedNames: string[] = [], how?: "afresh"): Promise<Snapshot> {
    const { nodes, services } = this.mirrors;
    if (how) this.background = undefined;
    return readSnapshot(this.api, { ...settings, nameserver: this.nameserver }, typedNames, {
      nodes: () => nodes.list(),
      services: how || typedNames.length > 0 ? undefined : () => services.list(),
      background: () => this.recentBackground(),
    });
  }

  view(settings: Settings): Promise<ClusterView> {
    const key = JSON.stringify([settings, this.nameserver]);
    if (this.feed?.key !== key)
      this.feed = { key, feed: new ClusterFeed(this.api, settings, () => this.read(settings)) };
    return this.feed.feed.view();
  }

  pool(template: Template): ProbePool {
    const key = JSON.stringify(template);
    const pool = this.pools.get(key) ?? new ProbePool(this.api, template);
    this.pools.set(key, pool);
    return pool;
  }

  /** Best effort: whoever may not list or delete pods has left none behind. */
  async sweep(namespace: string): Promise<void> {
    if (Date.now() - (this.swept.get(namespace) ?? 0) < SLOW_CHANGE_MS) return;
    this.swept.set(namespace, Date.now());
    await sweep(this.api, namespace).catch(() => {});
  }

  async close(): Promise<void> {
    for (const mirror of Object.values(this.mirrors)) mirror.close();
    await Promise.all([...this.pools.values()].map((pool) => pool.close()));
  }

  private recentBackground(): Promise<Background> {
    if (!this.background || Date.now() - this.background.at > SLOW_CHANGE_MS) {
      const reading = readBackground(this.api);
      const forget = (): void => (this.background = undefined);
      reading.then(({ gaps }) => gaps.length > 0 && forget(), forget);
      this.background = { reading, at: Date.now() };
    }
    return this.background.reading;
  }
}
