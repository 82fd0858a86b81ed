import { expect, test } from "vitest";
import { log, SERVICE } from "./fixtures/cluster";
import { changed, faultsOf, SEARCH, simulate, when } from "./fixtures/simulate";

const outside = (q) =>
  ["outside-name", "outside-apex", "alias", "alias-target", "search-suffix"].includes(q.purpose);
const suffix = () => ({ search: [...SEARCH, "corp.example"] });
const on = (node, resolver) => (name) => (name === node ? resolver : {});
const oldDomain = { search: ["probes.svc.old.local", "svc.old.local", "old.local"] };
const managed = changed(
  (s) => ((s.dns.pods = []), (s.dns.slices = []), (s.dns.workloads[0].wanted = 0)),
);

test.each([
  [
    "the upstream is down, and takes aliases and suffixes with it",
    { resolver: suffix, reply: when(outside, "servfail") },
    [["upstream-failing", []]],
  ],
  [
    "one replica cannot reach it",
    { reply: when((q) => outside(q) && q.via === "b", "servfail") },
    [["upstream-failing", ["b"]]],
  ],
  [
    "a few failures all happen to hit one replica",
    {
      reply: when(
        (q) => q.purpose === "outside-name" && q.via === "b" && "ab".includes(q.node),
        "servfail",
      ),
    },
    [["upstream-failing", []]],
  ],
  [
    "the upstream is down, and an alias dangles too",
    {
      reply: (q) =>
        q.purpose === "outside-name"
          ? "servfail"
          : q.purpose.startsWith("alias")
            ? "nxdomain"
            : undefined,
    },
    [
      ["upstream-failing", []],
      ["external-name-broken", []],
    ],
  ],
  [
    "an alias differs from its target",
    { reply: when((q) => q.purpose === "alias", "empty") },
    [["external-name-broken", []]],
  ],
  [
    "a suffix gives empty answers",
    { resolver: on("c", suffix()), reply: when((q) => q.purpose === "search-suffix", "empty") },
    [["search-path", ["c"]]],
  ],
  [
    "a suffix gives SERVFAIL",
    { resolver: suffix, reply: when((q) => q.purpose === "search-suffix", "servfail") },
    [["search-path", []]],
  ],
  [
    "a node's pods get the node's own resolver",
    {
      resolver: on("d", { nameservers: ["198.51.100.53"], search: [] }),
      reply: when(
        (q) => q.kind === "nameserver" && q.node === "d" && q.purpose !== "uncached-cluster-name",
        "nxdomain",
      ),
    },
    [["wrong-nameserver", ["d"]]],
  ],
  [
    "every node has the wrong nameserver",
    {
      resolver: () => ({ nameservers: ["192.0.2.10"] }),
      reply: when((q) => q.kind === "nameserver"),
    },
    [["wrong-nameserver", []]],
  ],
  [
    "a second nameserver is dead",
    {
      resolver: on("d", { nameservers: [SERVICE, "192.0.2.10"] }),
      reply: when((q) => q.address === "192.0.2.10"),
    },
    [["wrong-nameserver", ["d"]]],
  ],
  [
    "a node has another domain, and the Corefile cannot be read",
    {
      snapshot: changed((s) => (s.dns.config.domains = [])),
      resolver: on("e", oldDomain),
      reply: when((q) => q.node === "e" && q.kind !== "peer", "nxdomain"),
    },
    [["wrong-cluster-domain", ["e"]]],
  ],
  ["another domain that DNS serves too", { resolver: on("e", oldDomain) }, []],
  [
    "the upstream denies every name",
    { reply: when((q) => q.purpose === "outside-apex", "nxdomain") },
    [["upstream-failing", []]],
  ],
  [
    "the provider's resolver is down on one node",
    {
      snapshot: managed,
      resolver: () => ({ nameservers: ["192.0.2.10"] }),
      reply: when((q) => q.front && q.node === "d"),
    },
    [["node-cache-failing", ["d"]]],
  ],
  [
    "managed DNS works beside leftover pods that are not Ready",
    {
      snapshot: changed((s) => s.dns.pods.forEach((each) => (each.ready = false))),
      resolver: () => ({ nameservers: ["192.0.2.10"] }),
      reply: when((q) => q.kind === "service" || q.kind === "dns-pod"),
    },
    [],
  ],
  ["another nameserver that works", { resolver: () => ({ nameservers: ["192.0.2.10"] }) }, []],
  [
    "DNS is managed outside the cluster",
    {
      snapshot: managed,
      resolver: () => ({ nameservers: ["192.0.2.10"] }),
      reply: when((q) => q.kind === "service"),
    },
    [],
  ],
])("%s", (_name, world, expected) => {
  expect(faultsOf(simulate(world))).toEqual(expected);
});

const first = (world) => simulate(world).findings[0];
const ours = when((q) => q.purpose === "outside-name", "servfail");

test("when only our own outside name fails, an air gap is not ruled out", () => {
  expect(first({ reply: ours }).notRuledOut.join()).toContain("air gap");
  expect(first({ reply: when(outside, "servfail") }).notRuledOut.join()).not.toContain("air gap");
});

test.each([
  ["under the failing zone is only cached", "db.example.com", "critical"],
  ["elsewhere may be on an allow-list", "db.example.net", "warning"],
])("a name that still resolves %s", (_name, target, severity) => {
  const snapshot = changed((s) => (s.services.aliases[0].target = target));
  expect(first({ snapshot, reply: ours })).toMatchObject({ cause: "upstream-failing", severity });
});

test("a Corefile with no forwarder is named", () => {
  expect(
    first({ snapshot: changed((s) => (s.dns.config.forwards = [])), reply: ours }).summary,
  ).toContain("no forwarder");
});

test("an upstream inside the Service range is pointed out", () => {
  const snapshot = changed((s) => (s.dns.config.forwards = [{ zone: ".", to: ["172.20.0.2"] }]));
  expect(first({ snapshot, reply: ours }).fix[0].text).toContain("172.20.0.2 lies inside");
});

test("on AWS, loss towards the upstream names the packet allowance", () => {
  const snapshot = changed((s) => (s.nodes[0].provider = "aws"));
  const finding = first({
    snapshot,
    reply: when((q) => q.purpose === "outside-name" && q.n % 2 === 0, "servfail"),
  });
  expect(finding.notRuledOut.join()).toContain("linklocal_allowance_exceeded");
});

test("kube-dns's incomplete CNAME chain is evidence for the upstream", () => {
  const text =
    'I0101 logs.go:41] skydns: incomplete CNAME chain from "db.example.net.": failure to lookup name';
  const finding = first({
    snapshot: changed((s) => (s.logs = [log("dns-0", [[3, text]])])),
    reply: when(outside, "servfail"),
  });
  expect(finding.evidence).toContainEqual(
    expect.objectContaining({ quote: text, ref: { kind: "log", id: "dns-0/coredns", line: 0 } }),
  );
});

test("a nameserver outside the Service range is flagged", () => {
  const finding = first({
    resolver: on("d", { nameservers: ["10.0.0.10"] }),
    reply: when((q) => q.address === "10.0.0.10"),
  });
  expect(finding.summary).toContain("outside the Service range");
});

test("a wrong domain is mended on its kubelet, or in the Corefile when every node has it", () => {
  const reply = when((q) => q.purpose === "search-domain", "nxdomain");
  const fixFor = (resolver) => simulate({ resolver, reply }).findings[0].fix[0].text;
  expect(fixFor(on("e", oldDomain))).toContain("Set the kubelet's clusterDomain");
  expect(fixFor(() => oldDomain)).toContain("make the Corefile serve old.local");
});
