import { expect, test } from "vitest";
import { diagnose } from "./diagnose";
import { ago, event, log, pod } from "./fixtures/cluster";
import { changed, faultsOf, simulate, when } from "./fixtures/simulate";

const LOOP =
  '[FATAL] plugin/loop: Loop (127.0.0.1:5 -> :53) detected for zone ".". Query: "HINFO 1.2."';
const OLD_LOOP = '[FATAL] plugin/loop: Seen "HINFO IN 1.2." more than twice, loop detected';
const FORBIDDEN =
  '[ERROR] plugin/kubernetes: failed to list *v1.EndpointSlice: endpointslices.discovery.k8s.io is forbidden: User "x" cannot list resource';
const DIAL =
  'E0706 reflector.go:138] Failed to watch *v1.Service: Get "https://172.20.0.1:443": dial tcp 172.20.0.1:443: connect: no route to host';
const RELOAD_FAILED =
  "[ERROR] plugin/reload: Corefile changed but reload failed: Unknown directive 'x'";
const UNPARSABLE = "[WARNING] plugin/reload: Corefile parse failed: Unexpected token";
const DNSMASQ =
  "I0101 nanny.go:116] dnsmasq[18]: Maximum number of concurrent DNS queries reached (max: 150)";
const OVERFLOW = "[ERROR] plugin/errors: 2 big.example.net. A: dns: overflow unpacking uint16";

const exit = (reason, age) => ({ lastExit: { reason, exitCode: 1, at: ago(age) }, restarts: 5 });
const logs = (...lines) => changed((s) => (s.logs = [log("dns-0", lines)]));

/** Takes the first `count` replicas out of service. */
function down(count, container, lines = [], previous = true) {
  return changed((s) => {
    for (const [n, each] of s.dns.pods.slice(0, count).entries()) {
      each.ready = s.dns.slices[0].endpoints[n].ready = false;
      Object.assign(each.containers[0], container);
      s.logs.push(log(each.name, lines, previous));
    }
  });
}
const crashing = (reason = "Error") => ({
  state: "waiting",
  reason: "CrashLoopBackOff",
  ...exit(reason, 20),
});
const outage = when((q) => q.front || q.kind === "dns-pod", "connection-refused");

test.each([
  [
    "a loop, in the previous log",
    { snapshot: down(2, crashing(), [[20, LOOP]]), reply: outage },
    [["forward-loop", []]],
  ],
  [
    "a loop in 1.2's words, on one node",
    { snapshot: down(1, crashing(), [[20, OLD_LOOP]]) },
    [["forward-loop", ["a"]]],
  ],
  ["a crash with no log", { snapshot: down(2, crashing()), reply: outage }, [["no-dns-pods", []]]],
  [
    "no nameserver in the node's file",
    { snapshot: down(2, crashing(), [[5, "plugin/forward: no nameservers found"]]), reply: outage },
    [["corefile-invalid", []]],
  ],
  [
    "one replica cannot pull",
    { snapshot: down(1, { state: "waiting", reason: "ImagePullBackOff" }) },
    [["no-dns-pods", ["a"]]],
  ],
  [
    "out of memory",
    { snapshot: down(2, crashing("OOMKilled")), reply: outage },
    [["dns-overloaded", []]],
  ],
  [
    "the API cannot be dialled",
    { snapshot: down(2, {}, [[9, DIAL]], false), reply: outage },
    [["dns-api-access", []]],
  ],
  [
    "never synced, in 1.12's words",
    {
      snapshot: down(2, {}, [[1, '[INFO] plugin/ready: Plugins not ready: "kubernetes"']], false),
      reply: outage,
    },
    [["dns-api-access", []]],
  ],
  [
    "a Ready replica keeps being forbidden",
    { snapshot: logs([50, FORBIDDEN], [8, FORBIDDEN]) },
    [["dns-api-access", ["a"]]],
  ],
  [
    "dial errors explain stale records",
    {
      snapshot: logs([9, DIAL]),
      reply: when((q) => q.purpose === "newest-service" && q.via === "a", "nxdomain"),
    },
    [["dns-api-access", ["a"]]],
  ],
  [
    "a reload failed last week",
    { snapshot: logs([600_000, RELOAD_FAILED]) },
    [["corefile-invalid", []]],
  ],
  [
    "the new file cannot be parsed",
    { snapshot: logs([25, UNPARSABLE]) },
    [["corefile-invalid", []]],
  ],
  [
    "an edit with a missing brace has not reached the pods",
    {
      snapshot: changed((s) =>
        Object.assign(s.dns.config.files[0], { syntaxError: "x", changedAt: ago(5) }),
      ),
    },
    [["corefile-invalid", []]],
  ],
  [
    "a missing brace whose log line is long gone",
    {
      snapshot: changed((s) =>
        Object.assign(s.dns.config.files[0], { syntaxError: "x", changedAt: ago(9000) }),
      ),
    },
    [["corefile-invalid", []]],
  ],
  [
    "dnsmasq stays at its limit",
    { snapshot: logs([16, DNSMASQ], [6, DNSMASQ]) },
    [["dns-overloaded", ["a"]]],
  ],
  [
    "a replica is slow from its own node",
    { ms: ({ target }) => (target.pod === "dns-1" ? 400 : 1) },
    [["dns-overloaded", ["b"]]],
  ],
  [
    "replies overflow",
    { snapshot: logs([30, OVERFLOW], [20, OVERFLOW], [4, OVERFLOW]) },
    [["large-answer", ["a"]]],
  ],
  [
    "the Service selects a stranger",
    {
      snapshot: changed((s) => {
        s.dns.strangers = [pod("web", "c", "100.64.2.7")];
        s.dns.slices[0].endpoints.push({ address: "100.64.2.7", ready: true, pod: "web" });
      }),
      reply: when((q) => q.front && q.n % 3 === 0, "connection-refused"),
    },
    [["service-misconfigured", []]],
  ],
  [
    "the Service was deleted",
    {
      snapshot: changed((s) => ((s.dns.service = undefined), (s.dns.slices = []))),
      reply: when((q) => q.front),
    },
    [["service-misconfigured", []]],
  ],
  [
    "a stale endpoint, and a node with no rules at all",
    {
      snapshot: changed((s) => (s.dns.slices[0].endpoints[1].address = "100.64.1.99")),
      reply: when((q) => q.front && (q.via === "b" || q.node === "f")),
    },
    [
      ["stale-endpoint", []],
      ["service-routing", ["f"]],
    ],
  ],
])("%s", (_name, world, expected) => {
  expect(faultsOf(simulate(world))).toEqual(expected);
});

test.each([
  [
    "an old loop in the previous log",
    changed(
      (s) => (
        Object.assign(s.dns.pods[0].containers[0], exit("Error", 90)),
        (s.logs = [log("dns-0", [[90, LOOP]], true)])
      ),
    ),
  ],
  [
    "memory kills from yesterday",
    changed((s) => Object.assign(s.dns.pods[0].containers[0], exit("OOMKilled", 86_400))),
  ],
  ["old API errors", logs([4000, FORBIDDEN], [3900, FORBIDDEN])],
  ["an API server that just restarted", logs([9, DIAL], [8, FORBIDDEN], [7, FORBIDDEN])],
  [
    "a failed reload that was mended",
    logs([300, RELOAD_FAILED], [100, "[INFO] Reloading complete"]),
  ],
  ["an unparsable file that was put back", logs([500, UNPARSABLE])],
  [
    "old limits and overflows",
    logs([900, DNSMASQ], [890, DNSMASQ], [800, OVERFLOW], [700, OVERFLOW], [600, OVERFLOW]),
  ],
  [
    "an upstream error from a moment ago",
    logs([
      5,
      "[ERROR] plugin/errors: 2 a. A: read udp 100.64.0.2:1->198.51.100.53:53: i/o timeout",
    ]),
  ],
  [
    "a client that asks for a name that spells an error",
    logs([5, '[INFO] 100.64.3.1:4 - 7 "A IN Corefile parse failed. udp 30 false 512" NXDOMAIN']),
  ],
  [
    "a replica that is just starting",
    down(
      1,
      { startedAt: ago(2) },
      [[1, '[INFO] plugin/ready: Still waiting on: "kubernetes"']],
      false,
    ),
  ],
  [
    "a slice that trails a rollout",
    changed((s) => s.dns.slices[0].endpoints.push({ address: "100.64.1.99", ready: true })),
  ],
])("a cluster that works is healthy despite %s", (_name, snapshot) => {
  expect(simulate({ snapshot }).verdict).toBe("healthy");
});

test("pods that wait for a deleted ConfigMap are not laid on the CNI", () => {
  const snapshot = down(2, { state: "waiting", reason: "ContainerCreating" });
  for (const each of snapshot.dns.pods) each.phase = "Pending";
  snapshot.events = [
    event("FailedMount", "configmap not found", { object: { kind: "Pod", name: "dns-0" } }),
  ];
  expect(simulate({ snapshot, reply: outage }).findings[0].summary).toContain("cannot be mounted");
});

test("effects are folded under their root cause", () => {
  const [root] = simulate({ snapshot: down(2, crashing(), [[20, LOOP]]), reply: outage }).findings;
  expect(root.effects.map(({ cause }) => cause)).toEqual(["no-dns-pods"]);
});

test.each([[logs([25, RELOAD_FAILED])], [logs([50, FORBIDDEN], [8, FORBIDDEN])]])(
  "warns against a restart that would end DNS",
  (snapshot) => {
    expect(simulate({ snapshot }).findings[0].restartWarning).toBeTruthy();
  },
);

const CONFLICT = event(
  "FailedToUpdateEndpointSlices",
  "Error updating: the object has been modified",
);

test.each([
  [
    "a conflict while the slices match",
    (s) => (s.events = [CONFLICT]),
    ["harmless-slice-conflict"],
  ],
  [
    "a conflict while they do not",
    (s) => ((s.events = [CONFLICT]), (s.dns.slices[0].endpoints[0].address = "100.64.0.99")),
    ["stale-endpoint"],
  ],
  [
    "the same reason with another error",
    (s) => (s.events = [event(CONFLICT.reason, "quota exceeded")]),
    [],
  ],
  [
    "MissingClusterDNS",
    (s) =>
      (s.events = [
        event("MissingClusterDNS", "kubelet does not have ClusterDNS IP", { node: "d" }),
      ]),
    ["wrong-nameserver"],
  ],
  ["both replicas on one node", (s) => (s.dns.pods[1].node = "a"), ["single-point-of-failure"]],
  [
    "two images",
    (s) => (s.dns.pods[1].containers[0].image = "coredns:1.12.0"),
    ["mixed-dns-versions"],
  ],
  ["a new node", (s) => (s.nodes[5].createdAt = ago(120)), ["recent-change"]],
  [
    "pods that may not be read",
    (s) => ((s.dns.pods = []), (s.gaps = [{ part: "pods", forbidden: true, message: "" }])),
    [],
  ],
])("from the API alone: %s", (_name, change, causes) => {
  const findings = diagnose({
    snapshot: changed(change),
    setup: { namespace: "probes" },
    nodes: [],
    cells: [],
    walks: [],
    lookups: [],
  });
  expect(findings.map(({ cause }) => cause)).toEqual(causes);
});
