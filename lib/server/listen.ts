import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { checkOrigin } from "@/lib/auth/origin";
import { asProblem, messageOf, Problem } from "@/lib/model/problem";

export interface ListenOptions {
  host: string;
  port: number;
  publicUrl?: URL;
  dev: boolean;
}

function securityHeaders(dev: boolean): Map<string, string> {
  // Next.js hydrates through inline scripts, and reloads through eval in development.
  const scripts = `'self' 'unsafe-inline'${dev ? " 'unsafe-eval'" : ""}`;
  return new Map([
    [
      "content-security-policy",
      `default-src 'self'; script-src ${scripts}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'`,
    ],
    // A report's address is its secret.
    ["referrer-policy", "same-origin"],
    ["x-content-type-options", "nosniff"],
  ]);
}

/** Serves the app behind the origin check, which thus covers every page, route and asset. */
export async function listen(
  { host, port, publicUrl, dev }: ListenOptions,
  loadApp: (port: number) => Promise<RequestListener>,
): Promise<{ server: Server; port: number }> {
  const server = createServer();
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new Problem(
      "cannot_listen",
      `Cannot listen on ${host} port ${port}: ${messageOf(error)}`,
      "Choose another with --port or --host.",
    );
  });
  const bound = (server.address() as AddressInfo).port;
  const app = loadApp(bound);
  const headers = securityHeaders(dev);

  server.on("request", async (request, response) => {
    response.setHeaders(headers);
    try {
      checkOrigin(request.method ?? "GET", request.headers, publicUrl);
      (await app)(request, response);
    } catch (error) {
      const problem = asProblem(error);
      response
        .writeHead(problem.status, { "content-type": "application/json" })
        .end(JSON.stringify({ error: problem }));
    }
  });
  await app;
  return { server, port: bound };
}
