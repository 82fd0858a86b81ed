import type { Kysely, Migration } from "kysely";

/** Released migrations never change. Kysely runs them in the order of their names. */
export const MIGRATIONS: Record<string, Migration> = {
  "001-runs-and-settings": {
    async up(db: Kysely<unknown>): Promise<void> {
      await db.schema
        .createTable("runs")
        .addColumn("id", "text", (column) => column.primaryKey())
        .addColumn("context", "text", (column) => column.notNull())
        .addColumn("status", "text", (column) => column.notNull())
        .addColumn("verdict", "text")
        .addColumn("summary", "text", (column) => column.notNull())
        .addColumn("started_at", "text", (column) => column.notNull())
        .addColumn("owner", "text", (column) => column.notNull())
        .addColumn("heartbeat_at", "text", (column) => column.notNull())
        .addColumn("cancel_requested", "integer", (column) => column.notNull())
        .addColumn("revision", "integer", (column) => column.notNull())
        .addColumn("report", "text", (column) => column.notNull())
        .execute();
      await db.schema.createIndex("runs_by_start").on("runs").column("started_at").execute();
      await db.schema
        .createTable("settings")
        .addColumn("context", "text", (column) => column.primaryKey())
        .addColumn("settings", "text", (column) => column.notNull())
        .execute();
    },
  },
  "002-sessions-and-shares": {
    async up(db: Kysely<unknown>): Promise<void> {
      await db.schema.alterTable("runs").addColumn("ran_by", "text").execute();
      await db.schema
        .createTable("sessions")
        .addColumn("secret_hash", "text", (column) => column.primaryKey())
        .addColumn("name", "text", (column) => column.notNull())
        .addColumn("role", "text", (column) => column.notNull())
        .addColumn("expires_at", "text", (column) => column.notNull())
        .execute();
      await db.schema
        .createTable("shares")
        .addColumn("id", "text", (column) => column.primaryKey())
        .addColumn("secret_hash", "text", (column) => column.notNull().unique())
        .addColumn("run_id", "text", (column) =>
          column.notNull().references("runs.id").onDelete("cascade"),
        )
        .addColumn("created_by", "text")
        .addColumn("expires_at", "text", (column) => column.notNull())
        .addColumn("logs", "integer", (column) => column.notNull())
        .addColumn("masked", "integer", (column) => column.notNull())
        .execute();
    },
  },
  "003-first-views": {
    async up(db: Kysely<unknown>): Promise<void> {
      await db.schema
        .createTable("first_views")
        .addColumn("run_id", "text", (column) =>
          column.primaryKey().references("runs.id").onDelete("cascade"),
        )
        .addColumn("release", "text", (column) => column.notNull())
        .addColumn("condensed", "text", (column) => column.notNull())
        .execute();
    },
  },
};
