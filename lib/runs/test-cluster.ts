import pLimit from "p-limit";
import { familyOf } from "@/lib/model/address";
import { failedIn, isFailing, isForwardedOutsideName } from "@/lib/model/cell";
import { defined, sum } from "@/lib/model/lists";
import type { Report } from "@/lib/model/report";
import type { Resolver } from "@/lib/model/resolver";
import { isForeign, nameserversOf } from "@/lib/plan/paths";
import { peersOf, planPeer } from "@/lib/plan/peers";
import { planUpstreams } from "@/lib/plan/upstreams";
import { wavesOf } from "@/lib/plan/waves";
import { Asker, type Pass } from "./asker";
import { untested } from "./cells";
import type { RunProbes, Started } from "./run-probes";
import { Suspects } from "./suspects";
import { NameTests } from "./test-names";
import { PathTests } from "./test-paths";
import { testTypedName } from "./test-typed-name";

/** With this many bad outside lookups in a run, more samples would change nothing. */
const CONVINCING_FAILURES = 5;

export interface Sources {
  probes: RunProbes;
  /** Ends when the C libraries no longer need the first wave's probes. */
  lookups: Promise<unknown>;
  /** The nodes that forward to upstreams, each with its own resolv.conf where that was read. */
  forwarders: Map<string, Promise<Resolver | undefined>>;
}

interface Tested {
  node: string;
  asker: Asker;
  paths: PathTests;
}

async function testPeers(asker: Asker, { vantage }: Started, sources: Sources): Promise<void> {
  const tests = peersOf(asker.pass.scope, vantage.node).map(async (node) => {
    const peer = await sources.probes.probe(node);
    if (!peer) return;
    const address = peer.vantage.addresses.find(
      (each) => familyOf(each) === familyOf(vantage.addresses[0] ?? ""),
    );
    const whyDeaf = (port: number): string | undefined => {
      if (peer.probe.detached) return `No probe stayed up on ${node} to answer.`;
      if (!address) return `The probe on ${node} has no address of this family.`;
      return peer.probe.hello.ports.includes(port)
        ? undefined
        : `The probe on ${node} may not listen on port ${port}.`;
    };
    const checks = planPeer(vantage.node, { node, address }).map(async (check) => {
      const cell = whyDeaf(check.target.port) ? undefined : await asker.ask(check);
      // Most pairs pass, so each starts with few queries.
      if (cell && isFailing(cell)) await asker.resample(cell, check.samples);
      // Asked again, since the peer may have been lost in the meantime.
      const reason = whyDeaf(check.target.port);
      if (reason) asker.pass.live.setCell(untested(check, reason));
    });
    await Promise.all(checks);
  });
  await Promise.all(tests);
}

async function testUpstreams(asker: Asker, node: string, sources: Sources): Promise<void> {
  if (!sources.forwarders.has(node)) return;
  const checks = planUpstreams(asker.pass.scope, node, await sources.forwarders.get(node));
  await Promise.all(checks.map((check) => asker.ask(check)));
}

/** A few bad outside lookups may be chance. Only the total across nodes can tell. */
async function confirmOutsideNames({ live, scope }: Pass, tested: Tested[]): Promise<void> {
  const asked = await Promise.all(
    live.report.cells.filter(isForwardedOutsideName).map(async (cell) => {
      const own = tested.find(({ node }) => node === cell.node);
      return own && (await own.paths.isClean(cell)) ? { cell, asker: own.asker } : undefined;
    }),
  );
  const failed = sum(defined(asked), ({ cell }) => failedIn(cell));
  if (failed === 0) return;
  // Later waves add so many samples that the total convinces no more, so each failure must then stand by itself.
  const hasLater = wavesOf(scope).later.length > 0;
  const again = defined(asked).filter(
    ({ cell }) => failed < CONVINCING_FAILURES || (hasLater && isFailing(cell)),
  );
  await Promise.all(again.map(({ cell, asker }) => asker.resample(cell, 2 * cell.sent)));
}

/** One pass of every test. Each node goes at its own pace, from the moment that its probe is up. */
export async function testCluster(
  pass: Pass,
  request: Report["request"],
  sources: Sources,
): Promise<void> {
  const { scope, live } = pass;
  const suspects = new Suspects(scope);
  let onceTaken = false;

  const testNode = async (node: string): Promise<Tested | undefined> => {
    const started = await sources.probes.probe(node);
    if (!started) return undefined;
    live.setNode(node, { phase: "testing" });
    const asker = new Asker(pass, started.probe);
    const paths = new PathTests(asker, started.vantage, suspects);
    const names = new NameTests(asker, started.vantage, paths);

    const tests = {
      asker,
      vantage: started.vantage,
      paths,
      names,
      hostResolver: sources.forwarders.get(node),
    };
    const asPodsAsk = nameserversOf(started.vantage)
      .slice(0, 1)
      .flatMap((target) => [
        ...request.names.map((name) => testTypedName(tests, name, request.type, target)),
        paths.isClean({ target, protocol: "udp" }).then(async (clean) => {
          if (!clean || onceTaken || isForeign(scope, target)) return;
          onceTaken = true;
          await names.once(target);
        }),
      ]);
    const peers = request.hostNetwork ? undefined : testPeers(asker, started, sources);
    await Promise.all([
      paths.done,
      names.standard(),
      testUpstreams(asker, node, sources),
      ...asPodsAsk,
    ]);
    // Peers wait for other nodes' probes, and decide nothing, so the row is done without them.
    live.setNode(node, { phase: "done", tested: !asker.failure, reason: asker.failure });
    await peers;
    return { node, asker, paths };
  };

  const { first, later, anchors } = wavesOf(scope);
  await confirmOutsideNames(pass, defined(await Promise.all(first.map(testNode))));
  if (later.length === 0) return;

  await Promise.all([sources.lookups, ...sources.forwarders.values()]);
  await Promise.all(
    first.filter((node) => !anchors.includes(node)).map((node) => sources.probes.dismiss(node)),
  );
  // Each node that is done makes room for the next, so one slow node holds up no other.
  await pLimit(first.length).map(later, async (node) => {
    if (pass.signal.aborted) return;
    await testNode(node);
    await sources.probes.dismiss(node);
  });
}
