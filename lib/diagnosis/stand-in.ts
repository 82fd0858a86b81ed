import { isFailing, type Cell } from "@/lib/model/cell";
import { CONTROL_NAME, effectiveDnsPolicy } from "@/lib/model/investigation";
import { unique } from "@/lib/model/lists";
import { declaredPorts, listeningPort, qualified } from "@/lib/model/pods";
import type { Report } from "@/lib/model/report";
import { listOf } from "@/lib/model/words";
import { deniedCells, forbiddenCells } from "./direct";
import { Facts } from "./facts";
import { denialOf, type Denial } from "./policy";

// A probe stands in for the user's pod without its labels, so policies may treat the two differently.

export type Denied = Denial & Pick<Cell, "target" | "protocol">;

/** What policies forbid to the pod itself, on the way that it takes. It needs no probe. */
export function deniedToSubject(facts: Facts): Denied[] {
  const { subject } = facts.run;
  if (!subject || subject.hostNetwork) return [];
  const toNameserver = forbiddenCells(facts, (node) =>
    node === subject.node ? subject : undefined,
  )
    .filter(({ cell }) => cell.target.kind === "nameserver")
    .map(({ cell, ...denial }) => ({ ...denial, target: cell.target, protocol: cell.protocol }));
  if (effectiveDnsPolicy(subject) !== "ClusterFirst" || facts.snapshot.nodeCache)
    return toNameserver;

  const toPods = facts.serving
    .filter(({ hostNetwork }) => !hostNetwork)
    .flatMap((pod) =>
      (["udp", "tcp"] as const).flatMap((protocol) => {
        const target = {
          kind: "dns-pod" as const,
          address: pod.addresses[0],
          port: listeningPort(facts.dns, pod),
        };
        const to = {
          namespace: pod.namespace,
          labels: pod.labels,
          address: target.address,
          ports: declaredPorts(pod),
        };
        const denial = denialOf(
          { from: subject, to, port: target.port, protocol: protocol === "udp" ? "UDP" : "TCP" },
          facts.snapshot,
        );
        return denial ? [{ ...denial, target, protocol }] : [];
      }),
    );
  return [...toNameserver, ...toPods];
}

/** How the pod itself fared with a name that every cluster has, if it was asked. */
export function insideControl({ run }: Facts): Report["lookups"][number] | undefined {
  return run.lookups.find(
    ({ by, name, state }) => by === "pod" && name === CONTROL_NAME && state !== "untested",
  );
}

/** Failures of a probe that a policy stops, while it lets the pod through, say nothing about that pod. */
export function withoutProbeOnlyFailures(report: Report): Report {
  if (!report.subject) return report;
  const facts = new Facts(report);
  const forPod = deniedToSubject(facts).map(({ protocol }) => protocol);
  const denied = deniedCells(facts).filter(({ cell }) => !forPod.includes(cell.protocol));
  if (denied.length === 0) return report;

  const names = listOf(unique(denied.flatMap(({ policies }) => policies.map(qualified))));
  const reason = `NetworkPolicy ${names} stops the probe, but not ${report.subject.name}, which has other labels. Ask from inside the pod instead.`;
  const protocols = denied.map(({ cell }) => cell.protocol);
  const nothing = {
    state: "untested" as const,
    reason,
    sent: 0,
    passed: 0,
    outcomes: {},
    resample: undefined,
  };
  return {
    ...report,
    nodes: report.nodes.map((node) => (node.tested ? { ...node, tested: false, reason } : node)),
    cells: report.cells.map((cell) =>
      isFailing(cell) && protocols.includes(cell.protocol) ? { ...cell, ...nothing } : cell,
    ),
    walks: protocols.includes("udp") ? [] : report.walks,
    lookups: report.lookups.filter(({ by }) => by === "pod" || !protocols.includes("udp")),
  };
}
