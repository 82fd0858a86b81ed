import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:https";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN } from "./lab";

/**
 * Stands before the real API server, to count requests and to misbehave: `mode` may be set to
 * "slow", "throttle" (every other request gets a 429) or "gone". It also answers
 * under /prefix, and carries no attach.
 */
export async function startFront(dir) {
  const config = readFileSync(ADMIN, "utf8");
  const [real] = /https:[^"]+/.exec(config);
  const [key, cert] = ["tls.key", "tls.crt"].map((file) =>
    readFileSync(join(dirname(ADMIN), file)),
  );
  const front = { mode: "plain", requests: [], env: { KUBECONFIG: join(dir, "front") } };
  const throttled = new Set();
  const server = createServer({ key, cert }, async (incoming, response) => {
    const { url, method, headers } = incoming;
    front.requests.push(url);
    if (front.mode === "gone") return incoming.socket.destroy();
    if (front.mode === "slow") await sleep(6000);
    if (front.mode === "throttle" && !throttled.delete(url)) {
      throttled.add(url);
      return response.writeHead(429, { "retry-after": "0.2" }).end();
    }
    const outgoing = request(
      real + url.replace(/^\/prefix/, ""),
      { method, headers, ca: cert },
      (answer) => {
        response.writeHead(answer.statusCode, answer.headers).flushHeaders();
        answer.on("error", () => response.destroy()).pipe(response);
      },
    );
    response.on("close", () => outgoing.destroy());
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  front.url = `https://127.0.0.1:${server.address().port}`;
  writeFileSync(front.env.KUBECONFIG, config.replace(real, front.url));
  return front;
}
