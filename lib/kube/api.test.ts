import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { Api } from "./api";
import { loadKubeconfig, selectContext } from "./kubeconfig";

function file(text) {
  const dir = mkdtempSync(join(tmpdir(), "dnstriage-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "file"), text);
  return join(dir, "file");
}

function kubeconfig(name, server, user = { token: "t" }) {
  return JSON.stringify({
    "current-context": name,
    contexts: [{ name, context: { cluster: "shared", user: name } }],
    clusters: [{ name: "shared", cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name, user }],
  });
}

/** A mock, for what a real API server does not do on demand. */
async function apiOf(handle, user) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => (server.closeAllConnections(), void server.close()));
  const config = kubeconfig("a", `http://127.0.0.1:${server.address().port}/prefix/`, user);
  return new Api(selectContext(loadKubeconfig(file(config))));
}

const page = (response, items, token) =>
  response.end(JSON.stringify({ metadata: { continue: token }, items }));
const NODES = { resource: "nodes" };

test("a list is paged, waits out a 429, and keeps to one connection", async () => {
  const seen = [];
  const api = await apiOf((request, response) => {
    seen.push([request.url, request.socket.remotePort]);
    if (seen.length === 2) response.writeHead(429, { "retry-after": "0.01" }).end();
    else page(response, [seen.length], seen.length === 1 ? "next" : undefined);
  });
  expect(await api.list(NODES, z.number())).toEqual([1, 3]);
  expect(seen[2]).toEqual(["/prefix/api/v1/nodes?limit=500&continue=next", seen[0][1]]);
});

test("a body that never ends meets the deadline", async () => {
  const api = await apiOf((_request, response) => response.write("partial"));
  await expect(api.text(NODES, {}, 100)).rejects.toMatchObject({ code: "api_timeout" });
});

test("ages are counted by the API server's clock", async () => {
  const api = await apiOf((_request, response) =>
    page(response.setHeader("date", "Tue, 01 Jan 2030 00:00:00 GMT"), []),
  );
  await api.list(NODES, z.number());
  expect(api.now()).toMatch(/^2030-01-01T00:00/);
});

const plugin = (script) => ({
  exec: {
    apiVersion: "client.authentication.k8s.io/v1",
    command: process.execPath,
    args: ["-e", script],
  },
});

test("parallel calls run a credential plugin once", async () => {
  const calls = file("");
  const script = `fs.appendFileSync(${JSON.stringify(calls)}, "x"); console.log('{"status":{"token":"fresh"}}')`;
  const api = await apiOf(
    (request, response) => page(response, [request.headers.authorization]),
    plugin(script),
  );
  const lists = await Promise.all([1, 2, 3].map(() => api.list(NODES, z.string())));
  expect(lists.flat()).toEqual(Array(3).fill("Bearer fresh"));
  expect(readFileSync(calls, "utf8")).toBe("x");
});

test("neither a plugin's bad output nor a broken kubeconfig is quoted", async () => {
  const api = await apiOf(() => {}, plugin('console.log("s3cr3t")'));
  await expect(api.list(NODES, z.string())).rejects.toThrow(/^(?!.*s3cr3t).*other than JSON/s);
  expect(() => loadKubeconfig(file("users:\n- token: s3cr3t\n  : ["))).toThrow(
    /^(?!.*s3cr3t).*cannot be read/s,
  );
});

test("of several kubeconfigs the first wins, and a missing one is passed over", () => {
  const files = [
    "/no/such/file",
    file(`\uFEFF${kubeconfig("a", "https://a.example")}`),
    file(kubeconfig("b", "https://b.example")),
  ];
  vi.stubEnv("KUBECONFIG", files.join(delimiter));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(new Api(selectContext(loadKubeconfig(undefined))).context).toBe("a");
  expect(new Api(selectContext(loadKubeconfig(undefined), "b")).server).toBe("https://a.example");
  expect(() => selectContext(loadKubeconfig(undefined), "c")).toThrow('no context "c"');
});
