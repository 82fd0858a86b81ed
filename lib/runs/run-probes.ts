import { isProblem, messageOf } from "@/lib/model/problem";
import { parseResolvConf, type Resolver } from "@/lib/model/resolver";
import { secondsBetween } from "@/lib/model/words";
import type { Vantage } from "@/lib/plan/check";
import type { PodRequest } from "@/lib/probe/pods";
import type { ProbePool } from "@/lib/probe/pool";
import type { Probe } from "@/lib/probe/probe";
import type { LiveReport } from "./live-report";

/** Upstreams are only evidence. A slow second probe must not hold the run up. */
const HOST_RESOLVER_GRACE_MS = 10_000;

export interface Started {
  probe: Probe;
  vantage: Vantage;
}

/** The probes that one run holds. */
export class RunProbes {
  /** How many nodes the API server refused a pod for. */
  refusals = 0;
  private readonly started = new Map<string, Promise<Started | undefined>>();
  private readonly leased: { request: PodRequest; probe: Probe }[] = [];

  constructor(
    readonly pool: ProbePool,
    private readonly live: LiveReport,
    private readonly fresh: boolean,
    private readonly signal: AbortSignal,
  ) {}

  /** Starts the node's probe at the first call. Undefined, with the reason in the report, if it cannot. */
  probe(node: string): Promise<Started | undefined> {
    const started = this.started.get(node) ?? this.start(node);
    this.started.set(node, started);
    return started;
  }

  /** The node's own resolv.conf, through a second probe with the DNS pods' policy. */
  async hostResolver(node: string): Promise<Resolver | undefined> {
    const patience = new AbortController();
    void this.probe(node).then(() =>
      setTimeout(() => patience.abort(), HOST_RESOLVER_GRACE_MS).unref(),
    );
    const signal = AbortSignal.any([this.signal, patience.signal]);
    const probe = await this.lease({ node, resolver: "node" }, signal).catch(() => undefined);
    const hostResolver = probe && parseResolvConf(probe.hello.resolvConf);
    this.live.setNode(node, { hostResolver });
    return hostResolver;
  }

  /** Notes how each node was reached, which may have changed in mid-run. */
  describe(now: string): void {
    for (const { request, probe } of this.leased.filter(
      ({ request }) => request.resolver === "workload",
    )) {
      this.live.setNode(request.node, {
        probe: {
          pod: probe.pod.name,
          via: probe.detached ? "termination-message" : "attach",
          note: probe.detached,
          address: probe.hello.addresses[0],
          labels: probe.pod.labels,
          ageSeconds: Math.max(0, Math.round(secondsBetween(probe.pod.createdAt, now))),
        },
      });
    }
  }

  release(keepWarm: (node: string) => boolean): void {
    for (const { request, probe } of this.leased.splice(0)) probe.release(keepWarm(request.node));
  }

  private async lease(request: PodRequest, signal: AbortSignal): Promise<Probe> {
    const probe = await this.pool.lease(request, this.fresh, signal);
    this.leased.push({ request, probe });
    return probe;
  }

  private async start(node: string): Promise<Started | undefined> {
    try {
      const probe = await this.lease({ node, resolver: "workload" }, this.signal);
      const { resolvConf, apiAddress, addresses } = probe.hello;
      const resolver = parseResolvConf(resolvConf);
      this.live.setNode(node, { resolver });
      return { probe, vantage: { node, resolver, apiAddress, addresses } };
    } catch (error) {
      if (isProblem(error, "api_forbidden", "api_refused", "api_not_found")) this.refusals++;
      const reason = messageOf(this.signal.aborted ? this.signal.reason : error);
      this.live.setNode(node, { phase: "done", reason });
      return undefined;
    }
  }
}
