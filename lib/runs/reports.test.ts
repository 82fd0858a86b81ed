import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test, vi } from "vitest";
import { simulate } from "@/lib/diagnosis/fixtures/simulate";
import { openDatabase } from "@/lib/store/database";
import { RunStore } from "@/lib/store/run-store";
import { Reports } from "./reports";

const finished = simulate();
const running = { ...finished, status: "running", verdict: null };

async function open(dir = mkdtempSync(join(tmpdir(), "dnstriage-"))) {
  const db = await openDatabase(dir);
  onTestFinished(async () => {
    await db.destroy();
    rmSync(dir, { recursive: true, force: true });
  });
  const store = new RunStore(db);
  return { dir, db, store, reports: new Reports(store, () => false) };
}

test("a finished report never changes, and comes back whole", async () => {
  const { store, reports } = await open();
  const report = { ...finished, summary: "a\0b" };
  await store.create(running, "me");
  await store.update(report);
  await store.update(running);
  expect(await reports.get(report.id)).toEqual(report);
});

test("another process follows a run, and can ask it to stop", async () => {
  const owner = await open();
  const other = await open(owner.dir);
  await owner.store.create(running, "me");
  const statuses = [];
  for await (const { status } of other.reports.follow(running.id)) {
    statuses.push(status);
    if (status !== "running") continue;
    await expect(other.reports.delete(running.id)).rejects.toThrow("still under way");
    expect(await owner.store.heartbeat(running.id)).toBe(true);
    await other.store.requestCancel(running.id);
    expect(await owner.store.heartbeat(running.id)).toBe(false);
    await owner.store.update({ ...finished, status: "cancelled" });
  }
  expect(statuses).toEqual(["running", "cancelled"]);
});

test("a run is interrupted only once its heartbeat has expired, and keeps what it gathered", async () => {
  const { store, reports } = await open();
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  await store.create(running, "me");
  vi.advanceTimersByTime(14_000);
  expect(await reports.list()).toMatchObject([{ status: "running" }]);
  vi.advanceTimersByTime(2000);
  expect(await reports.list()).toMatchObject([{ status: "interrupted", verdict: "inconclusive" }]);
  expect((await reports.get(running.id)).cells).toEqual(finished.cells);
});

test("a database from a newer release is refused", async () => {
  const { dir, db } = await open();
  await sql`insert into kysely_migration values ('999-future', '2100-01-01T00:00:00Z')`.execute(db);
  await expect(openDatabase(dir)).rejects.toThrow("newer dnstriage");
});
