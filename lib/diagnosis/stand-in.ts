import { isFailing, isTyped, type Cell } from "@/lib/model/cell";
import { CONTROL_NAME, effectiveDnsPolicy } from "@/lib/model/investigation";
import { unique } from "@/lib/model/lists";
import { declaredPorts, listeningPort, qualified } from "@/lib/model/pods";
import type { Report } from "@/lib/model/report";
import { listOf } from "@/lib/model/words";
import { deniedCells, forbiddenCells } from "./direct";
import { Facts } from "./facts";
import { isDenied } from "./health";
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

function voided(cell: Cell, reason: string): Cell {
  return {
    ...cell,
    state: "untested",
    reason,
    sent: 0,
    passed: 0,
    outcomes: {},
    resample: undefined,
  };
}

/** The pod may know a name that DNS does not, from its hostAliases or its mesh. */
function withoutNamesOnlyThePodKnows(report: Report): Report {
  const known = report.lookups
    .filter(({ by, state }) => by === "pod" && state === "pass")
    .map(({ name }) => name)
    .filter((name) => {
      const asked = report.cells.filter(
        ({ question, sent }) =>
          question.purpose === "user-name" && question.subject === name && sent > 0,
      );
      return asked.length > 0 && asked.every((cell) => cell.passed === 0 && isDenied(cell));
    });
  const reason =
    "DNS does not know this name, but the pod resolves it: from its hostAliases, or through its mesh.";
  return {
    ...report,
    cells: report.cells.map((cell) =>
      isTyped(cell) && known.includes(cell.question.subject ?? "") ? voided(cell, reason) : cell,
    ),
    lookups: report.lookups.filter(({ by, name }) => by === "pod" || !known.includes(name)),
  };
}

/** Failures that are the probe's own, and say nothing about the pod that it stands in for. */
export function withoutProbeOnlyFailures(report: Report): Report {
  return report.subject ? withoutProbeOnlyDenials(withoutNamesOnlyThePodKnows(report)) : report;
}

/** A policy may stop the probe, and let the pod through. */
function withoutProbeOnlyDenials(report: Report): Report {
  const facts = new Facts(report);
  const forPod = deniedToSubject(facts).map(({ protocol }) => protocol);
  const denied = deniedCells(facts).filter(({ cell }) => !forPod.includes(cell.protocol));
  if (denied.length === 0) return report;

  const names = listOf(unique(denied.flatMap(({ policies }) => policies.map(qualified))));
  const reason = `NetworkPolicy ${names} stops the probe, but not ${report.subject?.name}, which has other labels. Ask from inside the pod instead.`;
  const protocols = denied.map(({ cell }) => cell.protocol);

  return {
    ...report,
    nodes: report.nodes.map((node) => (node.tested ? { ...node, tested: false, reason } : node)),
    cells: report.cells.map((cell) =>
      isFailing(cell) && protocols.includes(cell.protocol) ? voided(cell, reason) : cell,
    ),
    walks: protocols.includes("udp") ? [] : report.walks,
    timeline: protocols.includes("udp") ? undefined : report.timeline,
    lookups: report.lookups.filter(({ by }) => by === "pod" || !protocols.includes("udp")),
  };
}
