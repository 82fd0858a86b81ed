import { expect, test } from "vitest";
import { cluster, pod } from "@/lib/diagnosis/fixtures/cluster";
import { chooseNodes } from "./choose-nodes";
import { replicasFor } from "./paths";
import { peersOf } from "./peers";
import { planUpstreams } from "./upstreams";

const names = ({ nodes }) => nodes.map(({ name }) => name);
const many = (n) => Array.from({ length: n }, (_, index) => `n${index}`);

test("named nodes and a selector add up", () => {
  expect(
    names(chooseNodes(cluster(), { nodes: ["a"], selector: "example.org/pool=pool-2" })),
  ).toEqual(["a", "e", "f"]);
});

test.each([
  [cluster(), { nodes: ["z"] }, "no node named z"],
  [cluster(), { nodes: [], selector: "a=b" }, "No node matches"],
  [cluster(many(300)), { nodes: [], selector: "example.org/pool" }, "at most 200"],
])("a bad choice is refused: %#", (snapshot, request, reason) =>
  expect(() => chooseNodes(snapshot, request)).toThrow(reason),
);

test("a large cluster is sampled, and the one node with another kernel is in the sample", () => {
  const snapshot = cluster(many(400));
  for (const [index, node] of snapshot.nodes.entries())
    node.labels["example.org/pool"] = `pool-${index % 3}`;
  snapshot.nodes[333].kernelVersion = "6.8";
  const choice = chooseNodes(snapshot, { nodes: [] });
  expect([choice.nodes.length, choice.leftOut]).toEqual([50, 350]);
  expect(names(choice)).toContain("n333");
});

test("with many replicas each row asks some, and each is asked", () => {
  const snapshot = cluster(many(20));
  snapshot.dns.pods = many(100).map((name) => pod(name, "elsewhere", "100.64.0.1"));
  const rows = many(20).map((node) => replicasFor({ snapshot, nodes: many(20) }, node));
  expect(new Set(rows.flat()).size).toBe(100);
  expect(Math.max(...rows.map((row) => row.length))).toBe(12);
});

test("above 50 nodes, each still asks a peer in every group", () => {
  const snapshot = cluster(many(60));
  for (const [index, node] of snapshot.nodes.entries())
    node.labels["example.org/pool"] = `pool-${index % 3}`;
  const peers = peersOf({ snapshot, nodes: many(60) }, "n7");
  expect(new Set(peers.map((name) => name.slice(1) % 3)).size).toBe(3);
  expect(peers.length).toBeLessThanOrEqual(4);
});

test("upstreams on loopback or over TLS are not asked", () => {
  const snapshot = cluster();
  snapshot.dns.config.forwards = [
    {
      zone: ".",
      to: ["127.0.0.1", "tls://192.0.2.1", "dns://[2001:db8::1]:5353", "/etc/resolv.conf"],
    },
  ];
  const checks = planUpstreams({ snapshot, outsideName: "example.com" }, "a", {
    nameservers: ["127.0.0.53", "192.0.2.2"],
  });
  expect(checks.map(({ target }) => [target.address, target.port])).toEqual([
    ["2001:db8::1", 5353],
    ["192.0.2.2", 53],
  ]);
});
