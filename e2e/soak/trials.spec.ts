import { expectDiagnosis, FAULTS } from "../support/faults";
import { expectHealthyRuns } from "../support/healthy-runs";
import { test } from "../support/product";

/** The faults whose symptoms are random, so that one right answer proves little. */
const BY_CHANCE = [
  "packet-loss",
  "service-udp-loss",
  "upstream-flaky",
  "one-replica-cut-off",
  "stale-endpoint",
  "replica-mute",
  "overlay-down",
];
const TRIALS = 10;

for (const expected of FAULTS.filter(({ fault }) => BY_CHANCE.includes(fault))) {
  test(`${expected.fault} is ${expected.cause}, ${TRIALS} times of ${TRIALS}`, async ({
    product,
    lab,
  }) => {
    const server = await product.serve();
    await lab("fault", expected.fault);
    for (let trial = 0; trial < TRIALS; trial++) expectDiagnosis(await server.run(), expected);
  });
}

test("100 healthy runs in a row raise no warning", async ({ product }) => {
  await expectHealthyRuns(await product.serve(), 100);
});
