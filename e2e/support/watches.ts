import { setTimeout as sleep } from "node:timers/promises";
import { lab } from "./lab";
import { expect } from "./product";

/** Starts a watch, and returns once its timeline has begun. */
export async function watching(server, body) {
  const { id } = await (await server.post("/api/runs", body)).json();
  await expect
    .poll(async () => (await server.get(`/api/runs/${id}`)).timeline?.seconds ?? 0, {
      intervals: [200],
    })
    .toBeGreaterThan(1);
  return id;
}

/** Drops DNS on its way out of node3's pods, and gives the times when that began and ended. */
export async function outage(seconds) {
  const table =
    "add table inet blip; add chain inet blip in { type filter hook prerouting priority -300; }";
  await lab("on", "node3", "nft", `${table}; add rule inet blip in th dport 53 drop`);
  const from = Date.now();
  await sleep(seconds * 1000);
  await lab("on", "node3", "nft", "delete table inet blip");
  return { from, to: Date.now() };
}
