import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Api } from "@/lib/kube/api";
import { EventObject } from "@/lib/kube/objects/event";
import { PodObject } from "@/lib/kube/objects/pod";
import { nodeInPodName } from "@/lib/model/nodes";
import { isProblem } from "@/lib/model/problem";
import type { Pod } from "@/lib/model/snapshot";
import { OWNER_LABEL, probeManifest, type Placement, type Template } from "./manifest";
import { probeContainer, whyFailed } from "./pod-status";

/** Covers pulling the stock image, about 80 MB, over a slow link. */
const START_TIMEOUT_MS = 90_000;
/** By then a live kubelet has at least reported on the pod. */
const SILENCE_MS = 15_000;

export type PodRequest = Pick<Placement, "node" | "resolver" | "plan" | "program">;

/** Creates, follows and deletes the probe pods of one template, and no others. */
export class ProbePods {
  private readonly created = new Set<string>();
  private readonly writes = new Set<Promise<unknown>>();
  private readonly limit = pLimit(20);
  private listing?: Promise<Pod[]>;
  private lowPorts?: Promise<boolean>;
  private closed = false;

  constructor(
    private readonly api: Api,
    readonly template: Template,
  ) {}

  /** Starts a pod and waits until `done` holds. A pod that does not get there is deleted. */
  async start(request: PodRequest, done: (pod: Pod) => boolean, signal: AbortSignal): Promise<Pod> {
    const name = `dnstriage-${nodeInPodName(request.node)}-${randomBytes(4).toString("hex")}`;
    const placement = {
      ...request,
      name,
      lowPorts: await this.allowsLowPorts({ ...request, name }),
    };
    try {
      await this.write(async () => {
        signal.throwIfAborted();
        if (this.closed) throw new Error("dnstriage is shutting down.");
        // Recorded first: a create that times out may still have gone through.
        this.created.add(name);
        await this.api.createPod(this.template.namespace, probeManifest(this.template, placement));
      });
      return await this.follow(name, done, signal);
    } catch (error) {
      void this.remove(name);
      // The API server admits the sysctl, but a kubelet on an old kernel does not.
      if (!placement.lowPorts || !/forbidden sysctl/i.test(String(error))) throw error;
      this.lowPorts = Promise.resolve(false);
      return this.start(request, done, signal);
    }
  }

  /** Runs a one-shot pod, and gives it with its termination message. */
  async runToEnd(request: PodRequest, signal: AbortSignal): Promise<{ pod: Pod; message: string }> {
    const pod = await this.start(
      request,
      (each) => probeContainer(each)?.lastExit?.exitCode === 0,
      signal,
    );
    void this.remove(pod.name);
    return { pod, message: probeContainer(pod)?.lastExit?.message ?? "" };
  }

  /** Undefined if the pod still runs, or that cannot be told. */
  async whyGone(name: string): Promise<string | undefined> {
    const pods = await this.nextListing().catch(() => undefined);
    const pod = pods?.find((each) => each.name === name);
    if (!pod) return pods && "The probe pod was deleted.";
    // The agent exits by itself when we give its stream up.
    return probeContainer(pod)?.lastExit?.exitCode === 0 ? undefined : whyFailed(pod);
  }

  /** Best effort: a pod that stays behind ends by itself, and is swept later. */
  async remove(name: string): Promise<void> {
    if (!this.created.has(name)) return;
    await this.write(() => this.api.deletePod(this.template.namespace, name)).then(
      () => this.created.delete(name),
      (error: unknown) => isProblem(error, "api_not_found") && this.created.delete(name),
    );
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled(this.writes);
    await Promise.all([...this.created].map((name) => this.remove(name)));
  }

  private write(call: () => Promise<void>): Promise<void> {
    const write = this.limit(call).finally(() => this.writes.delete(write));
    this.writes.add(write);
    return write;
  }

  /** Dry-runs the pod, and once more without the sysctl if it is refused. Any other refusal rejects. */
  allowsLowPorts(placement: Omit<Placement, "lowPorts">): Promise<boolean> {
    const dryRun = async (lowPorts: boolean): Promise<boolean> => {
      const manifest = probeManifest(this.template, { ...placement, lowPorts });
      await this.api.createPod(this.template.namespace, manifest, true);
      return lowPorts;
    };
    this.lowPorts ??= dryRun(true)
      .catch((error: unknown) =>
        isProblem(error, "api_refused") ? dryRun(false) : Promise.reject(error),
      )
      .catch((error: unknown) => {
        this.lowPorts = undefined;
        throw error;
      });
    return this.lowPorts;
  }

  /** One list serves every pod that is starting. It begins after the call, so it knows of the caller's pod. */
  private nextListing(): Promise<Pod[]> {
    const { namespace, owner } = this.template;
    this.listing ??= sleep(100 + 5 * this.created.size).then(async () => {
      this.listing = undefined;
      const labelSelector = `${OWNER_LABEL}=${owner}`;
      const objects = await this.api.list({ resource: "pods", namespace }, PodObject, {
        labelSelector,
      });
      return objects.map(({ pod }) => pod);
    });
    return this.listing;
  }

  private async follow(
    name: string,
    done: (pod: Pod) => boolean,
    signal: AbortSignal,
  ): Promise<Pod> {
    const startedAt = Date.now();
    for (;;) {
      const pods = await this.nextListing().catch((error: unknown) => {
        // An API server that stumbles is part of many an incident.
        const passing = isProblem(error, "api_failed", "api_timeout", "api_unreachable");
        if (passing && Date.now() - startedAt < SILENCE_MS) return sleep(1000);
        throw error;
      });
      signal.throwIfAborted();
      if (!pods) continue;
      const pod = pods.find((each) => each.name === name);
      if (!pod) throw new Error("The probe pod was deleted.");
      if (done(pod)) return pod;
      const waited = Date.now() - startedAt;
      const reason =
        whyFailed(pod) ?? (waited > SILENCE_MS ? await this.whyStuck(pod, waited) : undefined);
      if (reason) throw new Error(reason);
      if (waited > 5000) await sleep(750);
    }
  }

  private async whyStuck(pod: Pod, waitedMs: number): Promise<string | undefined> {
    const container = probeContainer(pod);
    const seconds = Math.round(waitedMs / 1000);
    if (container?.state === "waiting" && !container.reason) {
      return `The kubelet did not take the probe up in ${seconds} s. The node may be down.`;
    }
    // A network that cannot be set up shows in events alone.
    const events = await this.api
      .list({ resource: "events", namespace: pod.namespace }, EventObject, {
        fieldSelector: `involvedObject.name=${pod.name},type=Warning`,
      })
      .catch(() => []);
    const fatal = events.find(({ reason }) =>
      /FailedCreatePodSandBox|NetworkNotReady/.test(reason),
    );
    if (fatal) return `${fatal.reason}: ${fatal.message}`;
    if (waitedMs < START_TIMEOUT_MS) return undefined;
    const last = events.at(-1)?.message ?? "The image may still be downloading.";
    return `The probe was still ${container?.reason ?? pod.phase} after ${seconds} s. ${last}`;
  }
}
