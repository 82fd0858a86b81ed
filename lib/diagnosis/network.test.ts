import { expect, test } from "vitest";
import { selectorOf } from "@/lib/model/selector";
import { log, pod, SERVICE } from "./fixtures/cluster";
import { changed, faultsOf, simulate, when } from "./fixtures/simulate";

const crosses = (q) => q.kind !== "upstream" && q.via !== q.node;
const toDns = (q) => q.kind !== "upstream" && q.kind !== "peer";

const withProxyLog = (text) =>
  changed((s) => {
    s.network.pods = [pod("kube-proxy-x", "d", "192.0.2.4")];
    s.logs = [log("kube-proxy-x", [[10, text]])];
  });

const withCache = (hostNetwork, addresses) =>
  changed((s) => {
    const pods = s.nodes.map(({ name }, n) =>
      pod(`cache-${name}`, name, `100.64.${n}.3`, { hostNetwork }),
    );
    s.nodeCache = {
      workload: { ...s.dns.workloads[0], name: "cache" },
      pods,
      addresses,
      config: { ...s.dns.config, files: [] },
    };
  });

const policy = (namespace, rules) =>
  changed((s) => (s.policies = [{ namespace, name: "rule", pods: [], ...rules }]));

test.each([
  [
    "a pool is filtered on port 53",
    { reply: when((q) => "ef".includes(q.node) && q.port === 53 && crosses(q)) },
    [["pod-network-blocked", ["e", "f"]]],
  ],
  ["the overlay is down", { reply: when(crosses) }, [["pod-network-blocked", []]]],
  [
    "a node that hosts DNS is cut off",
    { reply: when((q) => crosses(q) && [q.node, q.via].includes("b")) },
    [["pod-network-blocked", ["b"]]],
  ],
  [
    "port 53 is closed everywhere, to probes too",
    { reply: when((q) => q.port === 53 && q.kind !== "upstream") },
    [["pod-network-blocked", []]],
  ],
  [
    "only one failing node is tested",
    { only: ["e"], reply: when(crosses) },
    [["pod-network-blocked", ["e"]]],
  ],
  [
    "a node loses so much that its short tests lose everything",
    { reply: when((q) => q.node === "d" && toDns(q) && q.protocol === "udp" && q.n % 12 !== 11) },
    [["packet-loss", ["d"]]],
  ],
  [
    "a replica is mute",
    { reply: when((q) => toDns(q) && q.via === "a") },
    [["replica-unresponsive", ["a"]]],
  ],
  [
    "a mute replica's own node is not tested",
    { only: ["c", "d"], reply: when((q) => toDns(q) && q.via === "a", "connection-refused") },
    [["replica-unresponsive", ["a"]]],
  ],
  [
    "TCP is blocked from one pool",
    { reply: when((q) => "cd".includes(q.node) && q.protocol === "tcp") },
    [["protocol-blocked", ["c", "d"]]],
  ],
  [
    "one node loses 5%",
    { reply: when((q) => q.node === "d" && q.protocol === "udp" && q.n % 20 === 7) },
    [["packet-loss", ["d"]]],
  ],
  [
    "a DNS node loses packets both ways",
    { reply: when((q) => crosses(q) && [q.node, q.via].includes("a") && q.n % 4 === 2) },
    [["packet-loss", ["a"]]],
  ],
  [
    "checksum offload breaks UDP to the Service",
    { reply: when((q) => q.front && q.protocol === "udp" && q.node === "c") },
    [["service-routing", ["c"]]],
  ],
  [
    "a node's rules name an old pod",
    { reply: when((q) => q.front && q.node === "c" && q.via === "a") },
    [["service-routing", ["c"]]],
  ],
  [
    "A and AAAA race",
    { reply: when((q) => q.purpose === "paired" && q.n % 3 === 0 && q.node === "e") },
    [["conntrack-suspected", ["e"]]],
  ],
  [
    "the cache behind a Cilium redirect is down",
    {
      snapshot: withCache(false, []),
      reply: when((q) => q.node === "c" && (q.front || q.kind === "node-cache")),
    },
    [["node-cache-failing", ["c"]]],
  ],
  [
    "the cache answers only from memory",
    {
      snapshot: withCache(true, ["169.254.20.10", SERVICE]),
      reply: when((q) => q.node === "c" && q.purpose === "uncached-cluster-name", "servfail"),
    },
    [["node-cache-failing", ["c"]]],
  ],
  [
    "blocked TCP starves the cache",
    {
      snapshot: withCache(true, ["169.254.20.10", SERVICE]),
      reply: when(
        (q) => q.node === "c" && (q.front || q.kind === "node-cache" || q.protocol === "tcp"),
      ),
    },
    [["protocol-blocked", ["c"]]],
  ],
  [
    "the probes' namespace denies egress",
    { snapshot: policy("probes", { egress: [] }), reply: when(() => true) },
    [["network-policy", []]],
  ],
  [
    "an ingress policy allows only UDP",
    {
      snapshot: policy("kube-system", {
        ingress: [{ peers: [], ports: [{ protocol: "UDP", port: "dns" }] }],
      }),
      reply: when((q) => toDns(q) && q.protocol === "tcp"),
    },
    [["network-policy", []]],
  ],
  [
    "a policy that nothing enforces is not blamed",
    {
      snapshot: policy("probes", { egress: [] }),
      reply: when((q) => q.node === "f" && crosses(q)),
    },
    [["pod-network-blocked", ["f"]]],
  ],
  [
    "a policy for other pods is not blamed",
    {
      snapshot: policy("probes", { egress: [], pods: selectorOf({ app: "web" }) }),
      reply: when(crosses),
    },
    [["pod-network-blocked", []]],
  ],
  [
    "two faults on different nodes",
    { reply: when((q) => (q.node === "f" && crosses(q)) || (q.node === "c" && q.front)) },
    [
      ["pod-network-blocked", ["f"]],
      ["service-routing", ["c"]],
    ],
  ],
  [
    "nothing leaves any pod",
    { reply: when((q) => q.kind !== "peer" || crosses(q)) },
    [["pod-network-blocked", []]],
  ],
  [
    "nothing leaves or enters the pods of a DNS node",
    { reply: when((q) => [q.node, q.via].includes("a") && (q.kind !== "peer" || crosses(q))) },
    [["pod-network-blocked", ["a"]]],
  ],
  [
    "a replica is mute, and policies close the probes' ports",
    { reply: when((q) => (toDns(q) && q.via === "a") || (q.kind === "peer" && crosses(q))) },
    [["replica-unresponsive", ["a"]]],
  ],
  [
    "a mute replica, and a node without Service rules",
    { reply: when((q) => (toDns(q) && q.via === "a") || (q.front && q.node === "e")) },
    [
      ["replica-unresponsive", ["a"]],
      ["service-routing", ["e"]],
    ],
  ],
  [
    "two groups, each with a replica, are closed to each other",
    {
      snapshot: changed((s) => (s.dns.pods[1].node = "e")),
      reply: when((q) => q.port === 53 && q.via && "ef".includes(q.node) !== "ef".includes(q.via)),
    },
    [["pod-network-blocked", ["e", "f"]]],
  ],
  [
    "both DNS nodes are cut off, and no other",
    { reply: when((q) => crosses(q) && ("ab".includes(q.node) || "ab".includes(q.via))) },
    [["pod-network-blocked", ["a", "b"]]],
  ],
  [
    "one client sees loss at one replica alone",
    { only: ["c"], reply: when((q) => q.via === "a" && q.n % 4 === 0) },
    [["packet-loss", ["a"]]],
  ],
  [
    "a policy forgets the node cache",
    {
      snapshot: {
        ...withCache(true, ["169.254.20.10"]),
        policies: [
          {
            namespace: "probes",
            name: "rule",
            pods: [],
            egress: [{ peers: [{ namespaces: [] }], ports: [] }],
          },
        ],
      },
      resolver: () => ({ nameservers: ["169.254.20.10"] }),
      reply: when((q) => q.address === "169.254.20.10"),
    },
    [["network-policy", []]],
  ],
  [
    "a node-local Service, and nodes without DNS",
    {
      snapshot: changed((s) => (s.dns.service.localOnly = true)),
      reply: when((q) => q.front && !"ab".includes(q.node)),
    },
    [["service-misconfigured", ["c", "d", "e", "f"]]],
  ],
  [
    "one node waits 1.8 s for every answer",
    { ms: ({ node, target }) => (node === "d" && target.node !== "d" ? 1800 : 1) },
    [["slow-lookups", ["d"]]],
  ],
  [
    "one replica says SERVFAIL, with no log",
    { reply: when((q) => toDns(q) && q.via === "b", "servfail") },
    [["unexplained-failure", ["b"]]],
  ],
  [
    "replies are garbled on one path",
    { reply: when((q) => q.node === "c" && q.kind === "dns-pod", "malformed") },
    [["unexplained-failure", ["c"]]],
  ],
])("%s", (_name, world, expected) => {
  expect(faultsOf(simulate(world))).toEqual(expected);
});

test.each([
  ["nothing fails", {}, undefined],
  [
    "one packet is lost",
    { reply: when((q) => q.node === "c" && q.kind === "service" && q.n === 3 && q.round === 1) },
    "transient-failure",
  ],
  [
    "kube-proxy lags a rollout for a moment",
    { reply: when((q) => q.front && q.round === 1 && q.purpose === "cluster-name") },
    "transient-failure",
  ],
  [
    "the probes' ports are closed",
    { reply: when((q) => q.kind === "peer" && crosses(q)) },
    "side-path-failing",
  ],
  [
    "only the DNS pods may reach the upstream",
    { reply: when((q) => q.kind === "upstream") },
    "side-path-failing",
  ],
  [
    "the Service is node-local",
    {
      snapshot: changed((s) => (s.dns.service.localOnly = true)),
      only: ["a", "b"],
      reply: when((q) => q.kind === "dns-pod" && crosses(q)),
    },
    undefined,
  ],
])("healthy when %s", (_name, world, note) => {
  const report = simulate(world);
  expect(report.verdict).toBe("healthy");
  expect(report.findings.map(({ cause }) => cause)).toEqual(note ? [note] : []);
});

test("a filter is told from a broken network by another port, and the pool is named", () => {
  const [filter] = simulate({
    reply: when((q) => "ef".includes(q.node) && q.port === 53 && crosses(q)),
  }).findings;
  expect(filter.summary).toContain("Another port passes");
  expect(filter.sharedLabels).toEqual({ "example.org/pool": "pool-2" });
  const [network] = simulate({ reply: when((q) => "ef".includes(q.node) && crosses(q)) }).findings;
  expect(network.summary).toContain("Another port fails");
});

test.each([
  ["aws", undefined, "security groups"],
  ["gce", "Calico", "UDP 4789"],
  ["azure", "Flannel", "UDP 8472"],
])("the fix fits provider %s and CNI %s", (provider, cni, words) => {
  const snapshot = changed((s) => ((s.nodes[0].provider = provider), (s.network.cni = cni)));
  expect(simulate({ snapshot, reply: when(crosses) }).findings[0].fix[0].text).toContain(words);
});

test.each([
  ['E0101 proxier.go:1] "Failed to execute iptables-restore" err="exit status 4"', true],
  ['E0101 proxier.go:1] "nftables sync failed" err="x"', true],
  [
    "E0101 proxier.go:1] Failed to execute iptables-restore for nat: exit status 1 (iptables-restore: line 7 failed",
    false,
  ],
  [
    'E0101 proxier.go:1] "Failed to execute iptables-restore" err="ip6tables-restore: unable to initialize table"',
    false,
  ],
])("kube-proxy's line %s is evidence: %s", (text, counts) => {
  const snapshot = withProxyLog(text);
  const [finding] = simulate({ snapshot, reply: when((q) => q.front && q.node === "d") }).findings;
  expect(finding.cause).toBe("service-routing");
  expect(finding.evidence.some(({ quote }) => quote === text)).toBe(counts);
  expect(simulate({ snapshot }).verdict).toBe("healthy");
});

test("probes that reach nothing are no outage while policies could not be read", () => {
  const snapshot = changed((s) => (s.apiGroups = ["cilium.io"]));
  const report = simulate({ snapshot, reply: when((q) => q.kind !== "peer" || crosses(q)) });
  expect(report.findings[0]).toMatchObject({
    severity: "warning",
    confidence: "possible",
    title: expect.stringContaining("namespace probes"),
  });
});

test("a deny-all on the DNS pods themselves is an outage", () => {
  expect(
    simulate({ snapshot: policy("kube-system", { ingress: [] }), reply: when(toDns) }).verdict,
  ).toBe("broken");
});
