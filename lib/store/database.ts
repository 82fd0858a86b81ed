import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Kysely, Migrator, sql, SqliteDialect, type SqliteDatabase } from "kysely";
import Libsql from "libsql";
import { messageOf, Problem } from "@/lib/model/problem";
import type { Status, Verdict } from "@/lib/model/report";
import { MIGRATIONS } from "./migrations";

interface Tables {
  runs: {
    id: string;
    context: string;
    status: Status;
    verdict: Verdict | null;
    summary: string;
    started_at: string;
    owner: string;
    heartbeat_at: string;
    /** Binding a boolean aborts libsql. */
    cancel_requested: 0 | 1;
    revision: number;
    report: string;
  };
  settings: { context: string; settings: string };
}

export type Database = Kysely<Tables>;

export function storageFailed(error: unknown): Problem {
  return new Problem(
    "storage_failed",
    `The report store failed: ${messageOf(error)}`,
    "Check that the data directory is writable and its disk is not full, or choose another with --data-dir.",
  );
}

async function migrate(db: Database): Promise<void> {
  // Kysely takes no lock on SQLite, and two processes may open a new file at the same moment.
  await sql`begin immediate`.execute(db);
  const migrator = new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } });
  const { error } = await migrator.migrateToLatest();
  if (error) throw error;
  await sql`commit`.execute(db);
}

export async function openDatabase(dataDir: string): Promise<Database> {
  let file: Libsql.Database | undefined;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    file = new Libsql(join(dataDir, "dnstriage.db"));
    file.exec("pragma busy_timeout = 5000; pragma journal_mode = wal; pragma synchronous = normal");
    const db: Database = new Kysely({
      dialect: new SqliteDialect({ database: file as SqliteDatabase }),
    });
    await migrate(db);
    return db;
  } catch (error) {
    file?.close();
    if (!/previously executed migration .* is missing/.test(messageOf(error)))
      throw storageFailed(error);
    throw new Problem(
      "storage_failed",
      `The reports in ${dataDir} were stored by a newer dnstriage.`,
      "Upgrade, or choose another --data-dir.",
    );
  }
}
