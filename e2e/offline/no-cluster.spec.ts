import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { exec } from "../support/lab";
import { expect, freePort, NO_CLUSTER, test } from "../support/product";

async function kubeconfigOfClosedPort(dir) {
  const cluster = { server: `https://127.0.0.1:${await freePort()}` };
  const config = {
    "current-context": "gone",
    contexts: [{ name: "gone", context: { cluster: "gone", user: "me" } }],
    clusters: [{ name: "gone", cluster }],
    users: [{ name: "me", user: { token: "t" } }],
  };
  writeFileSync(join(dir, "config"), JSON.stringify(config));
  return { KUBECONFIG: join(dir, "config") };
}

for (const [name, environment, words] of [
  ["no kubeconfig", () => NO_CLUSTER, /No kubeconfig was found.*--kubeconfig FILE/s],
  [
    "an unreachable API server",
    kubeconfigOfClosedPort,
    /cannot be reached: connect ECONNREFUSED.*Check your VPN/s,
  ],
]) {
  test(`with ${name} it starts, and says what to do`, async ({ product, page }) => {
    const env = await environment(product.dir);
    const server = await product.serve([], env);
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
    await page.goto(server.url);
    await expect(page.getByRole("main").getByRole("alert")).toContainText(words);

    const { code, stdout, stderr } = await product.cli(["run", "--json"], env);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(words);
  });
}

test("it listens on loopback, and refuses foreign hosts and cross-origin writes", async ({
  product,
}) => {
  const { url } = await product.serve([], NO_CLUSTER);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  for (const path of ["/", "/api/runs", "/icon.svg"]) {
    const [response] = await once(
      get(url + path, { headers: { host: "other.example" } }),
      "response",
    );
    expect(response.resume().statusCode).toBe(403);
  }
  const write = await fetch(`${url}/api/runs`, {
    method: "POST",
    headers: { origin: "https://other.example" },
    body: "{}",
  });
  expect([write.status, (await write.json()).error.code]).toEqual([403, "cross_origin"]);
});

test("bad requests get an error in the one format", async ({ product }) => {
  const { url } = await product.serve([], NO_CLUSTER);
  for (const [method, path, body, status, message] of [
    ["POST", "/api/runs", "{", 400, "not valid JSON"],
    ["POST", "/api/runs", '\uFEFF{"names": ["a b"]}', 400, '"a b" cannot be looked up'],
    ["POST", "/api/runs", JSON.stringify({ selector: "x".repeat(600_000) }), 413, "at most 512 KB"],
    ["GET", "/api/runs/nothing", undefined, 404, "no report"],
    ["GET", "/api/runs/nothing/events", undefined, 404, "no report"],
    ["GET", "/api/nothing", undefined, 404, "no such route"],
  ]) {
    const response = await fetch(url + path, { method, body });
    expect([response.status, await response.json()]).toMatchObject([
      status,
      { error: { code: expect.any(String), message: expect.stringContaining(message) } },
    ]);
  }
});

test("bad flags, a taken port and an unwritable data directory exit 2 with the reason", async ({
  product,
}) => {
  const { port } = new URL((await product.serve([], NO_CLUSTER)).url);
  writeFileSync(join(product.dir, "file"), "");
  for (const [args, env, message] of [
    [["run", "--nope"], {}, "unknown option"],
    [["rnu"], {}, "no command rnu"],
    [["run"], { DNSTRIAGE_NAMESPACE: "a/b" }, "not a namespace's name"],
    [["--host", "0.0.0.0"], {}, "needs sign-in"],
    [["--retention", "soon"], {}, "as in 12h or 30d"],
    [["run"], { DATABASE_URL: "mysql://localhost" }, "must start with postgres://"],
    [["--port", "http"], {}, "a port is a number"],
    [[], { DNSTRIAGE_PORT: port }, "EADDRINUSE"],
    [["run", "--data-dir", "file/below"], {}, "--data-dir"],
  ]) {
    expect(await product.cli(args, { ...NO_CLUSTER, ...env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  }
});

test("colour is for a terminal without NO_COLOR", async ({ product }) => {
  const inTerminal = async (env) => {
    const command = `${product.command.join(" ")} doctor; true`;
    return (
      await exec("script", ["-qc", command, "/dev/null"], {
        env: { PATH: process.env.PATH, HOME: product.dir, TERM: "xterm-256color", ...env },
      })
    ).stdout;
  };
  const outputs = [
    await inTerminal(),
    await inTerminal({ NO_COLOR: "1" }),
    (await product.cli(["doctor"], NO_CLUSTER)).stdout,
  ];
  expect(outputs.map((text) => [text.includes("No kubeconfig"), text.includes("\x1b[")])).toEqual([
    [true, true],
    [true, false],
    [true, false],
  ]);
});
