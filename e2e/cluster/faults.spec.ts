import { expectDiagnosis, expectHealthy, FAULTS, faultsIn } from "../support/faults";
import { STAGED } from "../support/incidents";
import { NODES, shell } from "../support/lab";
import { expect, test } from "../support/product";

/** What a fault must show besides its cause. */
const ALSO = {
  "overlay-down"(report) {
    expect(report.nodes.filter(({ tested }) => tested).map(({ name }) => name)).toEqual(NODES);
    const direct = report.cells.filter(
      ({ target, question }) => target.kind === "dns-pod" && question.purpose === "cluster-name",
    );
    expect(direct).toHaveLength(16);
    for (const { node, target, state } of direct)
      expect(state).toBe(node === target.node ? "pass" : "fail");
  },
  "failed-reload"(report) {
    expect(report.cells.filter(({ state }) => state !== "pass")).toEqual([]);
    expect(report.findings[0].restartWarning).toContain("will crash");
  },
  "default-deny"(report) {
    expect(report.findings[0].title).toContain(
      "default/default-deny blocks DNS for pods in namespace default",
    );
  },
};

// The founding incidents are tested from the page.
const staged = Object.values(STAGED).map(({ fault }) => fault);

for (const expected of FAULTS.filter(({ fault }) => !staged.includes(fault))) {
  test(`${expected.fault} is ${expected.cause}`, async ({ product, lab }) => {
    await lab("fault", expected.fault);
    const { code, report } = await product.run();
    expectDiagnosis(report, expected);
    expect(code).toBe(1);
    ALSO[expected.fault]?.(report);
  });
}

test("every fault of the lab has a test", async ({ lab }) => {
  const elsewhere = [
    "slice-conflict-event",
    "kubelet-unreachable",
    "large-record",
    "light-loss",
    "node-down",
    "node-cache-down",
    "search-empty",
  ];
  expect((await lab("faults")).trim().split("\n").sort()).toEqual(
    [...FAULTS.map(({ fault }) => fault), ...elsewhere].sort(),
  );
});

test("two faults at once give two findings", async ({ product, lab }) => {
  await lab("fault", "proxy-rules-lost");
  await lab("fault", "one-replica-cut-off");
  expect(faultsIn((await product.run()).report)).toEqual([
    ["service-routing", ["node3"]],
    ["upstream-failing", ["node2"]],
  ]);
});

test("a large answer is healthy until TCP is blocked", async ({ product, lab }) => {
  const args = ["--node", "node3", "--name", "big.example.com"];
  await lab("fault", "large-record");
  expectHealthy((await product.run(args)).report);
  await lab("fault", "tcp-blocked");
  expect(faultsIn((await product.run(args)).report).map(([cause]) => cause)).toEqual([
    "large-answer",
    "protocol-blocked",
  ]);
});

test("the commands of a finding confirm the fault, and mend it", async ({ product, lab }) => {
  await lab("fault", "selector-mismatch");
  const [finding] = (await product.run(["--node", "node3"])).report.findings;
  expect((await shell(finding.confirm[0].command)).stdout).toContain("k8s-app=coredns");
  await shell(finding.fix[0].command);
  expectHealthy((await product.run(["--node", "node3"])).report);

  await lab("fault", "search-wildcard");
  const [wildcard] = (await product.run(["--node", "node4"])).report.findings;
  expect((await shell(wildcard.confirm[0].command)).stdout).toContain("192.0.2.99");
});
