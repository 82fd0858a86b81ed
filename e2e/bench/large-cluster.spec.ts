import { setTimeout as sleep } from "node:timers/promises";
import { startFront } from "../support/api-front";
import { addDnsPods, addNodes, addServices, apiCaller } from "../support/crowd";
import { lab } from "../support/lab";
import { expect, test } from "../support/product";
import { against, medians, memoryOf, seconds, under } from "./figures";
import { kubectl } from "./script";

// The lab is of no further use after this, and its load would slow the next benchmark.
test.afterAll(() => lab("down"));

test("500 and 5,000 nodes", async ({ product, browser }) => {
  const call = apiCaller();
  await lab("freeze");
  await addServices(call, 10_000);
  await addDnsPods(call, 98);

  const open = async (server, size) => {
    const page = await browser.newPage();
    const time = await seconds(async () => {
      await page.goto(server.url, { waitUntil: "commit" });
      // A locator would look only twice a second, and its wait would count as the page's.
      await page.waitForFunction(
        () => document.querySelector("[type=submit]:enabled")?.textContent === "Run on 50 nodes",
        null,
        { polling: 20 },
      );
    });
    await expect(page.getByRole("main")).toContainText(
      new RegExp(`${(size + 4).toLocaleString("en")} nodes Ready · 100 of 100`),
    );
    await page.close();
    return time;
  };

  const figures = [];
  for (const [from, size] of [
    [0, 500],
    [500, 5000],
  ]) {
    await addNodes(call, from, size);
    await sleep(20_000);
    const figure = await medians(async () => {
      const baseline = await seconds(() => kubectl(["get", "nodes", "-o", "json"]));
      const server = await product.serve();
      const first = await open(server, size);
      // Long enough for the server's last reading to be out of date.
      await sleep(5000);
      const later = await open(server, size);
      const memory = memoryOf(server.child.pid, "VmHWM");
      await server.stop();
      return { baseline, first, later, memory };
    });
    against(
      `${size} nodes: the page of a server that just started`,
      figure.first,
      figure.baseline,
      1,
    );
    against(`${size} nodes: the page of a running server`, figure.later, figure.baseline, 1);
    under(`${size} nodes: the server's peak memory`, figure.memory, 400, "MB");
    figures.push(figure);
  }
  against(
    "Ten times the nodes, on a server that just started",
    figures[1].first,
    figures[0].first,
    12,
  );

  const front = await startFront(product.dir);
  const server = await product.serve([], front.env);
  const requestsOf = async (viewers) => {
    await sleep(5000);
    const before = front.requests.length;
    const until = Date.now() + 30_000;
    const view = async (_, n) => {
      await sleep(n * 80);
      for (; Date.now() < until; await sleep(4000))
        await (await server.fetch("/api/cluster")).arrayBuffer();
    };
    await Promise.all(Array.from({ length: viewers }, view));
    return front.requests.slice(before).filter((url) => !url.includes("watch=")).length;
  };
  await server.get("/api/cluster");
  const one = await requestsOf(1);
  against(
    "API calls in 30 s for fifty viewers, against one",
    await requestsOf(50),
    one,
    1,
    "calls",
  );
  under(
    "The server's peak memory with fifty viewers",
    memoryOf(server.child.pid, "VmHWM"),
    400,
    "MB",
  );
});
