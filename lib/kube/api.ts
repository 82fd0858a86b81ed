import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeConfig } from "@kubernetes/client-node";
import { z } from "zod";
import { openChannels, type Channels } from "./channels";
import { Credentials } from "./credentials";
import { outputOf } from "./exec";
import { noAnswer, refusal, unreachable } from "./failures";
import { pathOf, permissionFor, type Resource } from "./resource";

const TIMEOUT_MS = 10_000;
const PAGE_SIZE = 500;
const ATTEMPTS = 3;
const MAX_BODY_BYTES = 64 * 1024 * 1024;

type Query = Record<string, string | string[] | number | boolean | undefined>;

interface Call {
  method?: "POST" | "DELETE";
  path: string;
  permission: string;
  query?: Query;
  body?: unknown;
  timeoutMs?: number;
}

/** The one connection to an API server: deadlines, paging and retry. */
export class Api {
  readonly context: string;
  readonly defaultNamespace: string;
  /** Scheme, host and port: a kubeconfig's URL may carry a password. */
  readonly server: string;
  private readonly base: string;
  private readonly credentials: Credentials;
  private clockOffsetMs = 0;

  constructor(config: KubeConfig) {
    this.context = config.currentContext;
    this.defaultNamespace = config.getContextObject(this.context)?.namespace ?? "default";
    this.base = (config.getCurrentCluster()?.server ?? "").replace(/\/+$/, "");
    this.server = new URL(this.base).origin;
    this.credentials = new Credentials(config);
  }

  /** The time by the API server's clock. */
  now(): string {
    return new Date(Date.now() + this.clockOffsetMs).toISOString();
  }

  async get<T>(target: Resource | "/version" | "/apis", schema: z.ZodType<T>): Promise<T> {
    const call =
      typeof target === "string"
        ? { path: target, permission: `get ${target}` }
        : about("get", target);
    return schema.parse(JSON.parse(await this.send(call)));
  }

  async list<T>(target: Resource, item: z.ZodType<T>, query: Query = {}): Promise<T[]> {
    const Page = z.object({
      metadata: z.object({ continue: z.string().optional() }),
      items: z.array(item).nullish(),
    });
    const items: T[] = [];
    let token: string | undefined;
    do {
      const paged = { ...query, limit: PAGE_SIZE, continue: token };
      const page = Page.parse(
        JSON.parse(await this.send({ ...about("list", target), query: paged })),
      );
      items.push(...(page.items ?? []));
      token = page.metadata.continue;
    } while (token);
    return items;
  }

  text(target: Resource, query: Query, timeoutMs: number): Promise<string> {
    return this.send({ ...about("get", target), query, timeoutMs });
  }

  async createPod(namespace: string, pod: object, dryRun = false): Promise<void> {
    await this.send({
      ...about("create", { resource: "pods", namespace }),
      method: "POST",
      body: pod,
      // Strict, so that a misspelt field in an overlay is an error and not silently dropped.
      query: { fieldValidation: "Strict", dryRun: dryRun ? "All" : undefined },
    });
  }

  async deletePod(namespace: string, name: string): Promise<void> {
    await this.send({
      ...about("delete", { resource: "pods", namespace, name }),
      method: "DELETE",
      query: { gracePeriodSeconds: 0 },
      timeoutMs: 5000,
    });
  }

  attach(namespace: string, name: string, container: string): Promise<Channels> {
    return this.channels(
      { resource: "pods", namespace, name, subresource: "attach" },
      { container, stdin: true },
    );
  }

  /** The command's output, or undefined if the container has no such program. */
  async exec(
    { namespace, name, container }: { namespace: string; name: string; container: string },
    command: string[],
    signal: AbortSignal,
  ): Promise<string | undefined> {
    return outputOf(
      await this.channels(
        { resource: "pods", namespace, name, subresource: "exec" },
        { container, command },
      ),
      signal,
    );
  }

  private async channels(target: Resource, query: Query): Promise<Channels> {
    const url = this.url(pathOf(target), { ...query, stdout: true });
    return openChannels(
      url,
      await this.credentials.options(),
      permissionFor("get and create", target),
    );
  }

  private url(path: string, query: Query = {}): URL {
    const url = new URL(this.base + path);
    for (const [key, value] of Object.entries(query)) {
      for (const each of [value ?? []].flat()) url.searchParams.append(key, String(each));
    }
    return url;
  }

  private async send(call: Call): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      const { response, body } = await this.exchange(call);
      const status = response.statusCode ?? 0;
      if (status < 300) return body;
      if (status === 401) throw this.credentials.rejected();
      if (status !== 429 || attempt === ATTEMPTS) throw refusal(status, body, call.permission);
      await sleep(1000 * Math.min(5, Number(response.headers["retry-after"]) || attempt));
    }
  }

  private async exchange(call: Call): Promise<{ response: IncomingMessage; body: string }> {
    const { method, timeoutMs = TIMEOUT_MS } = call;
    const options = await this.credentials.options();
    const url = this.url(call.path, call.query);
    const signal = AbortSignal.timeout(timeoutMs);
    const request = (url.protocol === "http:" ? http : https).request(url, {
      ...options,
      method,
      signal,
      headers: {
        ...options.headers,
        "content-type": "application/json",
        "user-agent": "dnstriage",
      },
    });
    try {
      request.end(JSON.stringify(call.body));
      const [response] = (await once(request, "response")) as [IncomingMessage];
      // From here on the response reports errors, and an unheard one would end the process.
      request.on("error", () => {});
      this.readClock(response);
      let body = "";
      for await (const chunk of response.setEncoding("utf8")) {
        body += chunk;
        if (body.length > MAX_BODY_BYTES) throw new Error("its answer is larger than 64 MB");
      }
      return { response, body };
    } catch (error) {
      if (signal.aborted) throw noAnswer(this.server, timeoutMs);
      // A kept-alive connection may have been closed while it was idle.
      if (request.reusedSocket && method !== "POST" && isReset(error)) {
        return this.exchange(call);
      }
      throw unreachable(this.server, error);
    }
  }

  /** The Date header counts whole seconds, so only a clear difference is a skewed clock. */
  private readClock(response: IncomingMessage): void {
    const offset = Date.parse(response.headers.date ?? "") - Date.now();
    this.clockOffsetMs = Math.abs(offset) > 5000 ? offset : 0;
  }
}

function about(verb: string, target: Resource): Pick<Call, "path" | "permission"> {
  return { path: pathOf(target), permission: permissionFor(verb, target) };
}

function isReset(error: unknown): boolean {
  return ["ECONNRESET", "EPIPE"].includes((error as NodeJS.ErrnoException).code ?? "");
}
