import { expect, test } from "vitest";
import { probeManifest } from "./manifest";

function manifest(template = {}) {
  const base = {
    namespace: "probes",
    probeImage: "node:22-slim",
    owner: "me",
    agent: "AAAA",
    openShift: false,
  };
  return probeManifest(
    { ...base, ...template },
    { name: "p", node: "n1", resolver: "workload", lowPorts: true },
  );
}

test("OpenShift is left to assign the user", () => {
  expect(manifest().spec.securityContext.runAsUser).toBe(65534);
  expect(manifest({ openShift: true }).spec.securityContext).not.toHaveProperty("runAsUser");
});

test("an overlay merges containers by name, removes with null, and knows the node", () => {
  const overlay =
    "\uFEFFspec:\r\n  nodeName: null\r\n  nodeSelector: {host: $NODE}\r\n  containers:\r\n  - name: probe\r\n    resources: {requests: {cpu: 10m}}\r\n";
  const { spec } = manifest({ overlay });
  expect(spec).not.toHaveProperty("nodeName");
  expect(spec.nodeSelector).toEqual({ host: "n1" });
  expect(spec.containers).toMatchObject([
    { image: "node:22-slim", resources: { requests: { cpu: "10m", memory: "0" } } },
  ]);
});

test("an overlay cannot change what clean-up finds a probe by", () => {
  const { metadata } = manifest({
    overlay: "metadata: {name: x, namespace: y, labels: {dnstriage/owner: you, team: sre}}",
  });
  expect(metadata).toMatchObject({
    name: "p",
    namespace: "probes",
    labels: { "dnstriage/owner": "me", team: "sre" },
  });
});

test.each([
  ["spec: [", "not YAML"],
  ["nodeName: x", "`metadata` or `spec`"],
])("the overlay %j is refused", (overlay, reason) =>
  expect(() => manifest({ overlay })).toThrow(reason),
);
