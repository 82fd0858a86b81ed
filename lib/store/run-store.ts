import { Report, type RunSummary, type Status } from "@/lib/model/report";
import { storageFailed, type Database } from "./database";

/** A run whose owner has been silent this long is taken as interrupted. */
export const HEARTBEAT_EXPIRY_MS = 15_000;

function columnsOf(
  report: Report,
): Pick<Report, "status" | "verdict" | "summary"> & { report: string; heartbeat_at: string } {
  return {
    status: report.status,
    verdict: report.verdict,
    // libsql cuts text short at a NUL. JSON escapes it, so only this column needs the care.
    summary: report.summary.replaceAll("\0", ""),
    report: JSON.stringify(report),
    heartbeat_at: new Date().toISOString(),
  };
}

function failed(error: unknown): never {
  throw storageFailed(error);
}

/** Reports, shared by every process that opens the same database. */
export class RunStore {
  constructor(private readonly db: Database) {}

  async create(report: Report, owner: string): Promise<void> {
    const { id, context, startedAt } = report;
    await this.db
      .insertInto("runs")
      .values({
        ...columnsOf(report),
        id,
        context,
        owner,
        started_at: startedAt,
        cancel_requested: 0,
        revision: 0,
      })
      .execute()
      .catch(failed);
  }

  /** Does nothing to a finished report: those never change. */
  async update(report: Report): Promise<void> {
    await this.running(report.id)
      .set((column) => ({ ...columnsOf(report), revision: column("revision", "+", 1) }))
      .execute()
      .catch(failed);
  }

  /** Says that the owner is alive. False if the run should stop. */
  async heartbeat(id: string): Promise<boolean> {
    const { numUpdatedRows } = await this.running(id)
      .where("cancel_requested", "=", 0)
      .set({ heartbeat_at: new Date().toISOString() })
      .executeTakeFirstOrThrow()
      .catch(failed);
    return numUpdatedRows > 0;
  }

  async requestCancel(id: string): Promise<void> {
    await this.running(id).set({ cancel_requested: 1 }).execute().catch(failed);
  }

  async get(id: string): Promise<Report | undefined> {
    const row = await this.db
      .selectFrom("runs")
      .select("report")
      .where("id", "=", id)
      .executeTakeFirst();
    return row && Report.parse(JSON.parse(row.report));
  }

  state(
    id: string,
  ): Promise<{ status: Status; revision: number; heartbeat_at: string } | undefined> {
    return this.db
      .selectFrom("runs")
      .select(["status", "revision", "heartbeat_at"])
      .where("id", "=", id)
      .executeTakeFirst();
  }

  /** Newest first, from before the given time on. */
  list(limit: number, before?: string): Promise<RunSummary[]> {
    return this.db
      .selectFrom("runs")
      .select(["id", "status", "verdict", "summary", "context", "started_at as startedAt"])
      .$if(before !== undefined, (query) => query.where("started_at", "<", before ?? ""))
      .orderBy("started_at", "desc")
      .limit(limit)
      .execute();
  }

  async delete(id: string): Promise<void> {
    await this.db.deleteFrom("runs").where("id", "=", id).execute().catch(failed);
  }

  private running(id: string) {
    return this.db.updateTable("runs").where("id", "=", id).where("status", "=", "running");
  }
}
