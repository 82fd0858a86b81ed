import { faultsIn } from "../support/faults";
import { verdict } from "../support/pages";
import { expect, test } from "../support/product";
import { outage, watching } from "../support/watches";

const at = ({ startedAt }, second) => Date.parse(startedAt) + second * 1000;

test("a five-second outage is caught and placed in time, and the link works meanwhile", async ({
  product,
  page,
}) => {
  const server = await product.serve();
  const id = await watching(server, { watchSeconds: 16 });
  await page.goto(`${server.url}/r/${id}`);
  await expect(verdict(page)).toContainText("Watching");
  const truth = await outage(5);
  await expect(page.getByRole("group", { name: "What happened when" })).toContainText(
    /lookups failed over \d s, on node3/,
  );

  const report = await server.finished(id);
  expect(faultsIn(report)).toEqual([["intermittent-failure", ["node3"]]]);
  const [seen, ...others] = report.timeline.outages;
  expect(others).toEqual([]);
  expect(Math.abs(at(report.timeline, seen.from) - truth.from)).toBeLessThanOrEqual(2000);
  expect(Math.abs(at(report.timeline, seen.to + 1) - truth.to)).toBeLessThanOrEqual(2000);
  await expect(page.getByRole("img", { name: /^Pods on node4: 0\/\d+ failed/ })).toBeVisible();
});

test("failures are tied to the time when slice and pods disagreed, and the new pod is followed", async ({
  product,
  lab,
}) => {
  const server = await product.serve();
  const id = await watching(server, { watchSeconds: 20 });
  await lab("fault", "stale-endpoint");
  const report = await server.finished(id);
  expect(faultsIn(report)).toEqual([["stale-endpoint", []]]);
  expect(report.findings[0].summary).toMatch(/^(\d+) of the watch's \1 failures fell in/);
  expect(report.timeline.disagreements[0].from).toBeGreaterThan(1);
  const replica = report.timeline.series.find(
    ({ kind, name }) => kind === "replica" && name === "node2",
  );
  expect([replica.sent.at(-1), replica.failed.at(-1)]).toEqual([4, 0]);
});

test("the command watches too, and a quiet watch is healthy", async ({ product }) => {
  const { code, stdout } = await product.cli(["run", "--node", "node3", "--watch", "3s"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/In a watch of 3 s, none of \d+ lookups failed/);
});
