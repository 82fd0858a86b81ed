import { setTimeout as sleep } from "node:timers/promises";
import { withDetails } from "@/lib/cluster/details";
import { withoutProbeOnlyFailures } from "@/lib/diagnosis/stand-in";
import { isFailing } from "@/lib/model/cell";
import { Commands } from "@/lib/model/commands";
import { effectiveDnsPolicy } from "@/lib/model/investigation";
import { defined, groupBy, unique } from "@/lib/model/lists";
import type { Resolver } from "@/lib/model/resolver";
import type { Settings } from "@/lib/model/settings";
import type { Node, Snapshot } from "@/lib/model/snapshot";
import { planByHand } from "@/lib/plan/by-hand";
import type { Scope } from "@/lib/plan/check";
import { forwardingNodes, needsHostResolver } from "@/lib/plan/choose-nodes";
import { resolverInMetrics } from "@/lib/plan/upstreams";
import type { Connection } from "./connection";
import type { LiveReport } from "./live-report";
import { testInside, testLibraries } from "./lookups";
import { lostSight, replicasChanged, restartedBetween, voidFailures } from "./meanwhile";
import type { RunProbes } from "./run-probes";
import { testCluster } from "./test-cluster";
import { watch } from "./watch";

/** Where metrics cannot be routed they only time out, and the second probe should not wait for that. */
const METRICS_MS = 500;

export interface Job {
  connection: Connection;
  settings: Settings;
  /** The chosen nodes on which a probe can run, in the order of their waves. */
  nodes: Node[];
  waveSize: number;
  probes: RunProbes;
  live: LiveReport;
  signal: AbortSignal;
}

/** Discovery guesses from objects. If pods are given another DNS Service's address, they are right. */
async function followNameserver(
  { connection, settings, nodes, probes, live }: Job,
  snapshot: Snapshot,
): Promise<Snapshot> {
  const { service, rivalAddresses } = snapshot.dns;
  if (rivalAddresses.length === 0 || nodes.length === 0 || live.report.subject) return snapshot;
  const nameservers = nodes.map(
    async ({ name }) => (await probes.probe(name))?.vantage.resolver.nameservers[0],
  );
  const first = await Promise.race(nameservers);
  if (first && service?.addresses.includes(first)) return snapshot;

  const votes = [
    ...groupBy(defined(await Promise.all(nameservers)), (address) => address).values(),
  ];
  const [commonest] = votes.sort((a, b) => b.length - a.length)[0] ?? [];
  if (!commonest || !rivalAddresses.includes(commonest)) return snapshot;
  connection.nameserver = commonest;
  return connection.read(settings, live.report.request.names);
}

/** What a DNS pod on the node inherits. Metrics tell for free, and otherwise it takes a second probe. */
async function hostResolverOf(
  { probes, live }: Job,
  snapshot: Snapshot,
  detailed: Promise<Snapshot>,
  node: string,
): Promise<Resolver | undefined> {
  if (!needsHostResolver(snapshot, live.report.setup.outsideName)) return undefined;
  const known = resolverInMetrics(
    await Promise.race([detailed, sleep(METRICS_MS, snapshot)]),
    node,
  );
  const hostResolver = known ?? (await probes.hostResolver(node));
  live.setNode(node, { hostResolver });
  return hostResolver;
}

/** Runs the tests, and leaves their cells and the Snapshot that explains them in the live report. */
export async function carryOut(job: Job): Promise<void> {
  const { connection, settings, probes, live, signal } = job;
  const { api, budget } = connection;
  const { request, setup, subject } = live.report;
  const nodes = job.nodes.map(({ name }) => name);
  const firstWave = { ...job, nodes: job.nodes.slice(0, job.waveSize) };
  const scopeOf = (snapshot: Snapshot): Scope => ({
    snapshot,
    nodes,
    waveSize: job.waveSize,
    outsideName: setup.outsideName,
    clusterDomain: settings.clusterDomain,
    ownResolver: subject && effectiveDnsPolicy(subject) !== "ClusterFirst",
  });

  for (const { name } of firstWave.nodes) void probes.probe(name);
  let snapshot = await followNameserver(firstWave, live.report.snapshot);
  // Losing the API server now must not lose the results, so each later read falls back on the last.
  const early = withDetails(api, snapshot).catch(() => snapshot);
  const forwarders = new Map(
    forwardingNodes(snapshot, firstWave.nodes).map((node) => [
      node,
      hostResolverOf(job, snapshot, early, node),
    ]),
  );

  const lookups = Promise.all([testLibraries(firstWave), testInside(job)]);
  const sources = { forwarders, probes, lookups };

  for (let pass = 1; ; pass++) {
    await testCluster({ scope: scopeOf(snapshot), live, budget, signal }, request, sources);
    const failing = live.report.cells.filter(
      (cell) => isFailing(cell) && cell.target.kind !== "peer",
    );
    if (signal.aborted || (pass === 1 && failing.length === 0)) {
      live.set({ snapshot: await early });
      break;
    }

    // Read again, so that the report holds the cluster and the log lines that go with the failures.
    const before = snapshot;
    snapshot = await connection.read(settings, request.names, "afresh").then(
      (after) => (lostSight(before, after) ? before : after),
      () => before,
    );
    // Many waves take long enough for pods to change every time.
    const mayRepeat = pass === 1 && nodes.length <= job.waveSize;
    if (mayRepeat && replicasChanged(before, snapshot)) {
      live.clearPass();
      live.set({ snapshot, retested: true });
      continue;
    }
    voidFailures(live, before, snapshot);
    const suspects = unique(failing.map((cell) => cell.node));
    live.set({
      restarted: restartedBetween(before, snapshot),
      snapshot: await withDetails(api, snapshot, suspects).catch(() => early),
    });
    break;
  }

  await Promise.all([...forwarders.values(), lookups]);
  await probes.describe();
  if (probes.refusals > 0 && probes.refusals === nodes.length) {
    live.set({
      manualSteps: planByHand(scopeOf(snapshot), new Commands(api.context, setup.namespace)),
    });
  }
  // Where a policy stops only the probe, hours of its timeouts would say nothing about the pod.
  const standsIn = withoutProbeOnlyFailures(live.report).nodes.some(({ tested }) => tested);
  if (request.watchSeconds && standsIn && !signal.aborted)
    await watch(job, scopeOf(snapshot), request.watchSeconds);
}
