import type { KubeConfig } from "@kubernetes/client-node";
import { withDetails } from "@/lib/cluster/details";
import { readSnapshot } from "@/lib/cluster/snapshot";
import { Api } from "@/lib/kube/api";
import type { Budgets, Settings } from "@/lib/model/settings";
import type { Snapshot } from "@/lib/model/snapshot";
import { watchBudgets } from "@/lib/plan/ticks";
import { Budget } from "@/lib/probe/budget";
import type { Template } from "@/lib/probe/manifest";
import { ProbePool } from "@/lib/probe/pool";
import { sweep } from "@/lib/probe/sweep";

/** However many people watch the cluster page, the API server is read once in this time. */
const VIEW_MS = 3000;

/** All that one process holds for one kubeconfig context. */
export class Connection {
  readonly api: Api;
  readonly budget: Budget;
  readonly watchBudget: Budget;
  /** The nameserver that probes were given, once it turned out to be another Service's. */
  nameserver?: string;
  private readonly pools = new Map<string, ProbePool>();
  private view?: { key: string; snapshot: Promise<Snapshot>; until: number };

  constructor(config: KubeConfig, budgets: Budgets) {
    this.api = new Api(config);
    this.budget = new Budget(budgets);
    this.watchBudget = new Budget(watchBudgets(budgets));
  }

  /** The objects as they are now, without logs. */
  read(settings: Settings, typedNames?: string[]): Promise<Snapshot> {
    return readSnapshot(this.api, { ...settings, nameserver: this.nameserver }, typedNames);
  }

  /** A whole Snapshot, at most a few seconds old. */
  recent(settings: Settings): Promise<Snapshot> {
    const key = JSON.stringify([settings, this.nameserver]);
    if (this.view?.key !== key || Date.now() > this.view.until) {
      const snapshot = this.read(settings).then((objects) => withDetails(this.api, objects));
      const view = { key, snapshot, until: Infinity };
      void Promise.allSettled([snapshot]).then(() => (view.until = Date.now() + VIEW_MS));
      this.view = view;
    }
    return this.view.snapshot;
  }

  pool(template: Template): ProbePool {
    const key = JSON.stringify(template);
    const pool = this.pools.get(key) ?? new ProbePool(this.api, template);
    this.pools.set(key, pool);
    return pool;
  }

  /** Best effort: whoever may not list or delete pods has left none behind. */
  sweep(namespace: string): Promise<void> {
    return sweep(this.api, namespace).catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all([...this.pools.values()].map((pool) => pool.close()));
  }
}
