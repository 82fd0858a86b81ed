import { setTimeout as sleep } from "node:timers/promises";
import { readPulse, readWatchEvents } from "@/lib/cluster/pulse";
import { diagnose } from "@/lib/diagnosis/diagnose";
import { compareEndpoints } from "@/lib/diagnosis/endpoints";
import { withoutProbeOnlyFailures } from "@/lib/diagnosis/stand-in";
import { defined } from "@/lib/model/lists";
import type { ClusterEvent } from "@/lib/model/snapshot";
import type { Scope } from "@/lib/plan/check";
import { tickSeconds } from "@/lib/plan/ticks";
import { eventMarks, marksBetween } from "@/lib/watch/marks";
import { Recorder } from "@/lib/watch/recorder";
import type { Job } from "./carry-out";
import { WatchedNode } from "./watch-node";

const PULSE_SECONDS = 1;
/** Events carry their own times, so reading them seldom costs no precision. */
const EVENT_SECONDS = 10;
/** A tick that has not come back holds memory. Past this many, ticks are skipped. */
const MAX_OPEN_TICKS = 10;

/** Repeats the main tests until the time is up, following the DNS pods as they come and go. */
export async function watch(job: Job, first: Scope, seconds: number): Promise<void> {
  const { connection, probes, live, signal } = job;
  const { api, watchBudget: budget } = connection;
  const started = defined(await Promise.all(first.nodes.map((node) => probes.probe(node))));
  if (started.length === 0) return;

  let scope = { ...first, nodes: started.map(({ vantage }) => vantage.node) };
  const period = tickSeconds(scope, budget.limits);
  // Events have whole seconds, so the watch starts on one.
  await sleep(1000 - (Date.parse(api.now()) % 1000));
  const startedAt = api.now().replace(/\.\d+Z$/, ".000Z");
  const origin = Date.now();
  const elapsed = (): number => Math.min(seconds, Math.floor((Date.now() - origin) / 1000));
  const recorder = new Recorder(startedAt, period);
  const nodes = started.map(
    ({ vantage }) => new WatchedNode(vantage, probes.pool, recorder, signal),
  );
  const detached = started.filter(({ probe }) => probe.detached);
  if (detached.length === started.length) {
    for (const { vantage, probe } of detached) recorder.gap(vantage.node, probe.detached ?? "");
    return live.set({ timeline: recorder.timeline(0) });
  }
  await Promise.all(nodes.map((node) => node.renew()));
  // The first pass must not hold on to pods that the watch will replace.
  probes.release(() => true);

  /** Runs `step` at each multiple of `interval` seconds that it is free for. */
  const every = async (interval: number, step: (second: number) => unknown): Promise<void> => {
    for (
      let next = 0;
      next < seconds && !signal.aborted;
      next = Math.max(next + interval, elapsed())
    ) {
      await sleep(Math.max(0, origin + next * 1000 - Date.now()), undefined, { signal }).catch(
        () => {},
      );
      await step(next);
    }
  };

  const open = new Set<Promise<unknown>>();
  const ask = (second: number): void => {
    if (open.size >= MAX_OPEN_TICKS) return;
    const tick = Promise.all(
      nodes.map((node) =>
        node.tick({ scope, live, budget, signal }, Math.floor(second / period), second),
      ),
    );
    open.add(tick);
    void tick.then(() => open.delete(tick));
  };

  const followPods = async (second: number): Promise<void> => {
    const before = scope.snapshot.dns;
    const dns = await readPulse(api, before).catch(() => undefined);
    if (!dns) return;
    for (const mark of marksBetween(before, dns, second)) recorder.mark(mark);
    if (compareEndpoints(dns).some(({ state }) => state === "stale")) recorder.disagree(second);
    scope = { ...scope, snapshot: { ...scope.snapshot, dns } };
  };

  let events: ClusterEvent[] = [];
  const followEvents = async (): Promise<void> => {
    const now = await readWatchEvents(api, scope.snapshot.dns);
    for (const mark of eventMarks(events, now, startedAt))
      if (mark.at <= seconds) recorder.mark(mark);
    // An empty list may be a failed read, after which old events must not count again.
    if (now.length > 0) events = now;
  };

  const publish = (second: number): void => {
    // A long watch changes little in a second, and each change rewrites the stored report.
    if (second > 600 && second % 10 !== 0) return;
    live.set({ timeline: recorder.timeline(elapsed()) });
    if (second % 5 === 0) live.set({ findings: diagnose(withoutProbeOnlyFailures(live.report)) });
  };

  await Promise.all([
    every(period, ask),
    every(PULSE_SECONDS, followPods),
    every(EVENT_SECONDS, followEvents),
    every(1, publish),
  ]);
  const watched = signal.aborted ? elapsed() : seconds;
  await Promise.all([...open, followEvents()]);
  live.set({ timeline: recorder.timeline(watched) });
  await Promise.all(
    nodes.map((node, index) =>
      node.release(!job.nodes.find(({ name }) => name === scope.nodes[index])?.cordoned),
    ),
  );
}
