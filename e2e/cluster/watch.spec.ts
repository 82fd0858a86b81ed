import { setTimeout as sleep } from "node:timers/promises";
import { faultsIn } from "../support/faults";
import { apply, kubectl, lab } from "../support/lab";
import { verdict } from "../support/pages";
import { expect, test } from "../support/product";

/** Starts a watch, and returns once its timeline has begun. */
async function watching(server, body) {
  const { id } = await (await server.post("/api/runs", body)).json();
  await expect
    .poll(async () => (await server.get(`/api/runs/${id}`)).timeline?.seconds ?? 0, {
      intervals: [200],
    })
    .toBeGreaterThan(1);
  return id;
}

/** Drops DNS on its way out of node3's pods, and gives the times when that began and ended. */
async function outage(seconds) {
  const table =
    "add table inet blip; add chain inet blip in { type filter hook prerouting priority -300; }";
  await lab("on", "node3", "nft", `${table}; add rule inet blip in th dport 53 drop`);
  const from = Date.now();
  await sleep(seconds * 1000);
  await lab("on", "node3", "nft", "delete table inet blip");
  return { from, to: Date.now() };
}

/** A slice conflict for some other Service, in some other namespace. */
function sliceEvent(n) {
  return apply({
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: `shop.${n}`, namespace: "kube-public" },
    involvedObject: { kind: "Service", namespace: "kube-public", name: "shop" },
    type: "Warning",
    reason: "FailedToUpdateEndpointSlices",
    message: "the object has been modified",
    lastTimestamp: new Date().toISOString().replace(/\.\d+/, ""),
  });
}

const at = ({ startedAt }, second) => Date.parse(startedAt) + second * 1000;

test.afterEach(() => kubectl("-n", "kube-public", "delete", "events", "--all"));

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

const EVENTS = 6;

// One series of events serves both halves: node3 fails after each, and node4 loses packets all along.
test("short outages are tied to the events that keep preceding them, and steady loss is not", async ({
  product,
  lab,
  page,
}) => {
  await lab("fault", "packet-loss");
  const watchSeconds = 13 * EVENTS + 8;
  const [tied, steady] = await Promise.all(
    [
      ["node1", "node3"],
      ["node2", "node4"],
    ].map(async (nodes) => {
      const server = await product.serve();
      return { server, id: await watching(server, { nodes, watchSeconds }) };
    }),
  );
  for (let n = 0; n < EVENTS; n++)
    await Promise.all([sleep(13_000), sliceEvent(n).then(() => outage(2))]);

  const report = await tied.server.finished(tied.id);
  expect(report.timeline.marks.filter(({ kind }) => kind === "event")).toHaveLength(EVENTS);
  expect(report.summary).toBe(
    "Lookups fail for a moment after FailedToUpdateEndpointSlices events.",
  );
  expect(report.findings[0].summary).toContain(
    `${EVENTS} of ${EVENTS} FailedToUpdateEndpointSlices events had failures begin`,
  );

  expect(faultsIn(await steady.server.finished(steady.id))).toEqual([["packet-loss", ["node4"]]]);
  await page.goto(`${steady.server.url}/r/${steady.id}`);
  await expect(page.getByRole("region", { name: "Over time" })).toContainText(
    /of 6 FailedToUpdateEndpointSlices events.*That shows no link/,
  );
});

test("the command watches too, and a quiet watch is healthy", async ({ product }) => {
  const { code, stdout } = await product.cli(["run", "--node", "node3", "--watch", "3s"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/In a watch of 3 s, none of \d+ lookups failed/);
});
