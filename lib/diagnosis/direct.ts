import type { Cell } from "@/lib/model/cell";
import { defined, groupBy } from "@/lib/model/lists";
import { couldRead, declaredPorts } from "@/lib/model/pods";
import type { Pod } from "@/lib/model/snapshot";
import { listOf } from "@/lib/model/words";
import { nodesOf } from "./evidence";
import type { Facts, Route } from "./facts";
import { healthOf, isCutOff } from "./health";
import { denialOf, type Denial } from "./policy";

// Readings of the DNS pod columns, which several causes share.

export function cellsOf(routes: Route[]): Cell[] {
  return routes.flatMap(({ udp, tcp }) => defined([udp, tcp]));
}

export function isLocal({ node, target }: Pick<Route, "node" | "target">): boolean {
  return node === target.node;
}

/** Direct cells that a NetworkPolicy forbids. Empty if any of them got through: it is then not enforced. */
export function deniedCells(facts: Facts): (Denial & { cell: Cell })[] {
  if (facts.snapshot.policies.length === 0) return [];
  const denied = cellsOf(facts.routes("dns-pod")).flatMap((cell) => {
    const probe = facts.probed.find(({ name }) => name === cell.node)?.probe;
    const pod = facts.serving.find(({ name }) => name === cell.target.pod);
    if (!probe || !pod || pod.hostNetwork || healthOf(cell) === "unknown") return [];
    const denial = denialOf(
      {
        from: {
          namespace: facts.run.setup.namespace,
          labels: probe.labels,
          address: probe.address,
        },
        to: {
          namespace: pod.namespace,
          labels: pod.labels,
          address: cell.target.address,
          ports: declaredPorts(pod),
        },
        port: cell.target.port,
        protocol: cell.protocol === "udp" ? "UDP" : "TCP",
      },
      facts.snapshot,
    );
    return denial ? [{ ...denial, cell }] : [];
  });
  return denied.every(({ cell }) => isCutOff(cell)) ? denied : [];
}

/** Routes to DNS pods, less those that a NetworkPolicy accounts for. */
export function directRoutes(facts: Facts): Route[] {
  const denied = new Set(deniedCells(facts).map(({ cell }) => cell));
  return facts
    .routes("dns-pod")
    .filter((route) => !cellsOf([route]).some((cell) => denied.has(cell)));
}

export function isBlocked({ udp, tcp }: Route): boolean {
  return isCutOff(udp) && isCutOff(tcp);
}

/** How probes on the two ends of these routes fared with each other, on port 53 or on the high port. */
export function peerCells(facts: Facts, routes: Route[], port: "dns" | "high"): Cell[] {
  const pairs = new Set(routes.map(({ node, target }) => `${node} ${target.node}`));
  return facts.cells.filter(
    ({ node, target, sent }) =>
      target.kind === "peer" &&
      sent > 0 &&
      (target.port === 53) === (port === "dns") &&
      pairs.has(`${node} ${target.node}`),
  );
}

/** Replicas that answer nobody, although the network reaches the nodes that they run on. */
export function muteReplicas(facts: Facts): Pod[] {
  const columns = groupBy(directRoutes(facts), ({ target }) => target.pod);
  return facts.serving.filter((pod) => {
    const routes = columns.get(pod.name) ?? [];
    if (routes.length === 0 || !routes.every(isBlocked)) return false;
    // A probe beside the replica on the same port is the control: if that is cut off too, it is the network.
    const controls = peerCells(facts, routes, "dns");
    if (controls.length > 0) return controls.some(({ passed }) => passed > 0);
    const refused = cellsOf(routes).some(({ outcomes }) => outcomes["connection-refused"]);
    return refused || routes.some(isLocal);
  });
}

/** Where a fault on these routes sits: on the one node that they all touch, or else at their clients. */
export function locate(routes: Route[]): string[] {
  const clients = nodesOf(routes);
  if (clients.length === 1) return clients;
  const common = nodesOf(routes.map(({ target }) => target)).filter((host) =>
    routes.every(({ node, target }) => node === host || target.node === host),
  );
  return common.length === 1 ? common : clients;
}

const POLICY_GROUPS = [
  "cilium.io",
  "crd.projectcalico.org",
  "crd.antrea.io",
  "policy.networking.k8s.io",
  "k8s.ovn.org",
];

/** What we did not see of policies, for "not ruled out". */
export function unreadPolicies({ snapshot }: Facts): string[] {
  const groups = snapshot.apiGroups.filter((group) => POLICY_GROUPS.includes(group));
  return [
    ...(couldRead(snapshot, "policies") ? [] : ["A NetworkPolicy: they could not be read."]),
    ...(groups.length > 0 ? [`A policy of ${listOf(groups)}: those were not read.`] : []),
  ];
}
