const TICK_MS = 100;

let lastTick = performance.now();
let stalledMs = 0;

/**
 * Milliseconds, less those in which this process got no CPU. A probe requests none, and a busy
 * node must not pass for a slow DNS server.
 */
export function runningTime(): number {
  const now = performance.now();
  if (now - lastTick > 2 * TICK_MS) stalledMs += now - lastTick - TICK_MS;
  lastTick = now;
  return now - stalledMs;
}

setInterval(runningTime, TICK_MS).unref();
