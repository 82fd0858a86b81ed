import { loadKubeconfig, selectContext } from "@/lib/kube/kubeconfig";
import { isProblem } from "@/lib/model/problem";
import {
  DEFAULT_OUTSIDE_NAME,
  DEFAULT_PROBE_IMAGE,
  type Budgets,
  type ContextSettings,
  type SettingsView,
} from "@/lib/model/settings";
import { parseOverlay } from "@/lib/probe/overlay";
import type { SettingsStore } from "@/lib/store/settings-store";
import { Connection } from "./connection";

export interface ContextOptions {
  kubeconfig?: string;
  context?: string;
  /** From flags and variables. */
  fixed: ContextSettings;
  budgets: Budgets;
}

/** The contexts of the kubeconfig, with their connections and settings. */
export class Contexts {
  private readonly connections = new Map<string, Connection>();

  constructor(
    private readonly options: ContextOptions,
    private readonly store: SettingsStore,
  ) {
    parseOverlay(options.fixed.overlay, "");
  }

  list(): { contexts: string[]; current: string } {
    try {
      const { contexts, currentContext } = loadKubeconfig(
        this.options.kubeconfig,
        this.options.context,
      );
      return {
        contexts: contexts.map(({ name }) => name),
        current: this.options.context ?? currentContext,
      };
    } catch (error) {
      if (isProblem(error, "no_kubeconfig")) return { contexts: [], current: "" };
      throw error;
    }
  }

  /** The kubeconfig is read each time, so that signing in again needs no restart. */
  connection(name?: string): Connection {
    const config = selectContext(
      loadKubeconfig(this.options.kubeconfig, this.options.context),
      name || this.options.context,
    );
    const key = JSON.stringify([
      config.getContextObject(config.currentContext),
      config.getCurrentCluster(),
      config.getCurrentUser(),
    ]);
    const connection = this.connections.get(key) ?? new Connection(config, this.options.budgets);
    this.connections.set(key, connection);
    return connection;
  }

  async settings({ api }: Connection): Promise<SettingsView> {
    const { fixed } = this.options;
    const saved = await this.store.get(api.context);
    const defaults = {
      namespace: api.defaultNamespace,
      probeImage: DEFAULT_PROBE_IMAGE,
      outsideName: DEFAULT_OUTSIDE_NAME,
    };
    return {
      context: api.context,
      effective: { ...defaults, ...saved, ...fixed },
      saved,
      fixed: Object.keys(fixed),
    };
  }

  async saveSettings(connection: Connection, values: ContextSettings): Promise<SettingsView> {
    parseOverlay(values.overlay, "");
    await this.store.save(connection.api.context, values);
    return this.settings(connection);
  }

  async close(): Promise<void> {
    await Promise.all([...this.connections.values()].map((connection) => connection.close()));
  }
}
