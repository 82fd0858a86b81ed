import { listPods } from "@/lib/cluster/subject";
import { checkUp, notConnected } from "@/lib/doctor/checkup";
import type { Checkup } from "@/lib/model/checkup";
import { isProblem } from "@/lib/model/problem";
import type { ClusterView } from "@/lib/model/report";
import { packAgent } from "@/lib/probe/manifest";
import { sweep, type Swept } from "@/lib/probe/sweep";
import { openDatabase, type StoreLocation } from "@/lib/store/database";
import { RunStore } from "@/lib/store/run-store";
import { SessionStore } from "@/lib/store/session-store";
import { SettingsStore } from "@/lib/store/settings-store";
import { ShareStore } from "@/lib/store/share-store";
import type { Database } from "@/lib/store/tables";
import { Contexts, type ContextOptions } from "./contexts";
import { Reports } from "./reports";
import { Runner } from "./runner";
import { ShareLinks } from "./share-links";

export interface RuntimeOptions extends ContextOptions, StoreLocation {
  shareLinks: boolean;
  /** The bundled agent. */
  agentSource: string;
}

/** Everything that lives as long as the process. The page and the command both work through it. */
export class Runtime {
  readonly contexts: Contexts;
  readonly reports: Reports;
  readonly runner: Runner;
  readonly shares: ShareLinks;
  readonly sessions: SessionStore;

  private constructor(
    options: RuntimeOptions,
    private readonly db: Database,
  ) {
    const store = new RunStore(db);
    this.contexts = new Contexts(options, new SettingsStore(db));
    this.reports = new Reports(store, (id) => this.runner.isActive(id));
    this.runner = new Runner(this.contexts, store, packAgent(options.agentSource), (id) =>
      this.reports.changed(id),
    );
    this.shares = new ShareLinks(options.shareLinks, new ShareStore(db), this.reports);
    this.sessions = new SessionStore(db);
  }

  static async open(options: RuntimeOptions): Promise<Runtime> {
    return new Runtime(options, await openDatabase(options));
  }

  async cluster(context?: string): Promise<ClusterView> {
    const connection = this.contexts.connection(context);
    const { effective } = await this.contexts.settings(connection);
    return connection.view(effective);
  }

  /** Never rejects: whatever is wrong is what it is there to say. */
  async doctor(context?: string): Promise<Checkup> {
    try {
      const connection = this.contexts.connection(context);
      const { effective } = await this.contexts.settings(connection);
      const snapshot = await connection.read(effective);
      return await checkUp(connection.api, snapshot, this.runner.template(effective, snapshot));
    } catch (error) {
      return notConnected(error);
    }
  }

  /** Removes leftover probes from every namespace or, for a user who may not list all pods, from `onlyIn`. */
  async cleanUp(force: boolean): Promise<Swept & { onlyIn?: string }> {
    const connection = this.contexts.connection();
    const { namespace } = (await this.contexts.settings(connection)).effective;
    return sweep(connection.api, undefined, force).catch(async (error: unknown) => {
      if (!isProblem(error, "api_forbidden")) throw error;
      return { ...(await sweep(connection.api, namespace, force)), onlyIn: namespace };
    });
  }

  pods(context: string | undefined, namespace: string): Promise<string[]> {
    return listPods(this.contexts.connection(context).api, namespace);
  }

  /** Removes what a killed process left in the default context. */
  async sweep(): Promise<void> {
    const connection = this.contexts.connection();
    await connection.sweep((await this.contexts.settings(connection)).effective.namespace);
  }

  /** Ends our runs, and deletes our probe pods. */
  async close(): Promise<void> {
    await this.runner.close();
    await this.contexts.close();
    await this.db.destroy();
  }
}
