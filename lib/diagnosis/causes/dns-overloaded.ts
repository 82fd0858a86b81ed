import { mainFailure, type Cell } from "@/lib/model/cell";
import { defined, unique } from "@/lib/model/lists";
import type { Pod } from "@/lib/model/snapshot";
import { capitalised, duration, latency } from "@/lib/model/words";
import type { Cause } from "../cause";
import { isLocal, isSlow } from "../direct";
import { fromCells, whichReplicas } from "../evidence";
import type { Facts } from "../facts";
import { alsoUpstream, replicasAtLimit } from "../forwarded";
import { isPathCell } from "../health";
import { fromLines, isCrashing, recentLines } from "../logs";

/** A cached answer on the same node takes about a millisecond. */
const SLOW_MS = 100;
const OOM_SECONDS = 600;

/** One kill in the past is history. A pod that is down from one, or killed again and again, is not. */
function runsOutOfMemory(facts: Facts, pod: Pod): boolean {
  return pod.containers.some(
    ({ lastExit, restarts }) =>
      lastExit?.reason === "OOMKilled" &&
      (isCrashing(facts, pod) || (restarts > 1 && facts.ageOf(lastExit.at) < OOM_SECONDS)),
  );
}

/** Slow with no network in between. */
function slowLocally(facts: Facts): Cell[] {
  const local = defined(
    facts
      .routes("dns-pod")
      .filter(isLocal)
      .map(({ udp }) => udp),
  );
  return local.filter((cell) => isSlow(facts, cell, SLOW_MS));
}

/** REFUSED may also be passed on from an upstream, so it takes the log or the counter to blame the limit. */
function refusedAtLimit(facts: Facts): Cell[] {
  const atLimit = replicasAtLimit(facts);
  if (atLimit.length === 0) return [];
  return facts.failures.filter(
    ({ outcomes, target }) =>
      outcomes.refused && (target.kind !== "dns-pod" || atLimit.includes(target.pod ?? "")),
  );
}

export const dnsOverloaded: Cause = {
  id: "dns-overloaded",
  effectOf: ["upstream-failing"],
  find(facts) {
    const killed = facts.replicas.filter((pod) => runsOutOfMemory(facts, pod));
    const slow = slowLocally(facts);
    const refused = refusedAtLimit(facts);
    // dnsmasq logs its limit every few seconds for as long as it lasts.
    const full = recentLines(facts, facts.serving, "dnsmasq-full");
    const stillFull = full.length > 1 && (full[0]?.age ?? Infinity) < 20 ? full : [];
    const named = [...slow, ...refused].map(({ target }) => target.pod);
    const found = unique([
      ...killed,
      ...stillFull.map(({ pod }) => pod),
      ...facts.serving.filter(({ name }) => named.includes(name)),
    ]);
    const pods = found.length === 0 && refused.length > 0 ? facts.serving : found;
    const [pod] = pods;
    if (!pod) return [];

    const outage = killed.length > 0 && facts.serving.every((each) => isCrashing(facts, each));
    const dropping = slow.length > 0 || killed.some(({ ready }) => ready);
    const dropped = dropping
      ? facts.atPods(pods).filter((cell) => isPathCell(cell) && mainFailure([cell]) === "timeout")
      : [];
    const signs = [
      killed.length > 0 &&
        `It runs out of memory at its limit of ${killed[0]?.containers[0]?.memoryLimit ?? "the node's memory"}.`,
      slow.length > 0 &&
        `A query from its own node takes ${latency(slow[0]?.latencyMs?.median ?? 0)}.`,
      (refused.length > 0 || stillFull.length > 0) &&
        "It has more queries waiting on upstreams than it allows, and turns the rest away.",
    ];
    const [workload] = facts.dns.workloads;

    return [
      {
        severity: outage ? "critical" : "warning",
        confidence: killed.length > 0 || refused.length > 0 ? "confirmed" : "likely",
        hop: "dns-pods",
        title: `${capitalised(whichReplicas(facts, pods))} ${pods.length > 1 && pods.length < facts.replicas.length ? "are" : "is"} overloaded`,
        summary: signs.filter(Boolean).join(" "),
        nodes: facts.whereReplicas(pods),
        evidence: [
          ...killed.slice(0, 2).map(({ name, containers }) => ({
            text: `${name} was OOMKilled ${duration(Math.min(...containers.map(({ lastExit }) => facts.ageOf(lastExit?.at))))} ago.`,
            ref: { kind: "pod" as const, id: name },
          })),
          ...fromCells([...slow, ...refused]),
          ...fromLines(recentLines(facts, pods, "max-concurrent", "dnsmasq-full", "starved")),
        ],
        confirm: [
          {
            text: "Compare what the pods use with their limits.",
            command: facts.commands.in(pod.namespace, "top", "pods", "--containers"),
          },
        ],
        fix: [
          ...(killed.length > 0
            ? [
                {
                  text: "Raise the memory limit. Memory grows with the number of Services and pods, so more replicas do not help.",
                },
              ]
            : []),
          ...(slow.length > 0
            ? [{ text: "Remove or raise the CPU limit, and give the pods a CPU request." }]
            : []),
          ...(refused.length > 0
            ? [
                {
                  text: "Raise max_concurrent in the Corefile: each waiting query takes about 2 KB.",
                },
              ]
            : []),
          {
            text: "Spread the load: add replicas, run a node cache, and look for one client that sends most of the queries.",
            command:
              workload?.kind === "Deployment"
                ? facts.commands.in(
                    workload.namespace,
                    "scale",
                    `deployment/${workload.name}`,
                    `--replicas=${2 * workload.wanted}`,
                  )
                : undefined,
          },
        ],
        restartWarning: outage
          ? undefined
          : "A restart empties the cache, and puts more load on the other replicas.",
        notRuledOut: [
          "A slow upstream, which makes queries pile up.",
          "A forwarding loop, if the Corefile has no loop plugin.",
        ],
        explains: [
          ...refused,
          ...(refused.length > 0 ? alsoUpstream(facts) : []),
          ...dropped,
          ...(outage || dropped.length > 0 ? facts.inFront() : []),
        ],
      },
    ];
  },
};
