import { expect, test } from "vitest";
import { groupEvents, groupLines } from "./digest";
import { cluster, event, log } from "./fixtures/cluster";

test("repeats are folded across pods, consolidated errors count in full, and noise comes last", () => {
  const timeout = (port) =>
    `[ERROR] plugin/errors: 2 a.example. A: read udp 100.64.0.2:${port}->198.51.100.53:53: i/o timeout`;
  const groups = groupLines([
    log("dns-0", [
      [9, timeout(1)],
      [1, "[WARNING] No files matching import glob pattern: custom/*.server"],
      [1, "linux/amd64"],
    ]),
    log("dns-1", [
      [8, timeout(2)],
      [5, "[ERROR] plugin/errors: 40 errors like '.* i/o timeout$' occurred in last 5m0s"],
    ]),
  ]);
  expect(groups.map(({ count, sources, harmless }) => [count, sources.length, harmless])).toEqual([
    [42, 2, false],
    [1, 1, true],
  ]);
});

test("a warning about a pod is over once the pod is Ready", () => {
  const snapshot = cluster();
  const events = [
    event("Unhealthy", "Readiness probe failed", { object: { kind: "Pod", name: "dns-0" } }),
  ];
  expect(groupEvents(events, snapshot)[0].harmless).toBe(true);
  snapshot.dns.pods[0].ready = false;
  expect(groupEvents(events, snapshot)[0].harmless).toBe(false);
});
