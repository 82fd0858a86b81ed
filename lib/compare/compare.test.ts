import { expect, test } from "vitest";
import { cluster } from "@/lib/diagnosis/fixtures/cluster";
import { changed, simulate, when } from "@/lib/diagnosis/fixtures/simulate";
import { compare } from "./compare";

const serviceDownOn = (node, snapshot) =>
  simulate({ snapshot, reply: when((q) => q.node === node && q.kind === "service") });
const changes = ({ tests }) => tests.map(({ change, place }) => `${change} ${place}`);

test("a fault that moves is fixed in one place and broken in another", () => {
  expect(changes(compare(serviceDownOn("c"), serviceDownOn("d")))).toEqual([
    "fixed c · Cluster names · Service",
    "broken d · Cluster names · Service",
  ]);
});

test("a failing node that is no longer tested is not fixed", () => {
  expect(changes(compare(serviceDownOn("c"), simulate({ only: ["d"] })))).toEqual([
    "changed c · Cluster names · Service",
  ]);
});

test("a replaced pod keeps its column, and its image is listed", () => {
  const snapshot = changed((s) => {
    Object.assign(s.dns.pods[0], { name: "dns-2", addresses: ["100.64.0.8"] });
    s.dns.pods[0].containers[0].image = "coredns:1.12.0";
  });
  const comparison = compare(
    simulate({ reply: when((q) => q.node === "c" && q.kind === "dns-pod" && q.via === "a") }),
    simulate({ snapshot }),
  );
  expect(changes(comparison)).toEqual(["fixed c · Cluster names · DNS on a"]);
  expect(comparison.objects).toContainEqual({
    what: "DNS images",
    removed: [],
    added: ["coredns:1.12.0"],
  });
});

test("two clusters are compared by whole columns", () => {
  const comparison = compare(simulate(), serviceDownOn("z", cluster(["x", "y", "z"])));
  expect([comparison.sameNodes, ...changes(comparison)]).toEqual([
    false,
    "broken Cluster names · Service",
  ]);
});
