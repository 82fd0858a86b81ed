import { familyOf } from "@/lib/model/address";
import { isFailing, type Cell } from "@/lib/model/cell";
import type { Finding } from "@/lib/model/finding";
import { byName, groupBy, unique } from "@/lib/model/lists";
import { listOf } from "@/lib/model/words";
import { firewallOf, podNetworkStep } from "../advice";
import type { Cause } from "../cause";
import {
  cellsOf,
  directRoutes,
  followingFrom,
  isBlocked,
  isLocal,
  locate,
  muteReplicas,
  peerCells,
  unreadPolicies,
} from "../direct";
import { fromCells, fromPods, nodesOf, repeatStep, who } from "../evidence";
import type { Facts, Route } from "../facts";
import { isOk } from "../health";

/** Nothing crosses nodes: no remote DNS pod answers, and no remote probe either. */
function isOverlayDown(facts: Facts, routes: Route[]): boolean {
  const remotePeers = facts.cells.filter(
    (cell) => cell.target.kind === "peer" && cell.sent > 0 && !isLocal(cell),
  );
  return (
    facts.probed.length > 1 &&
    routes.every((route) => isBlocked(route) !== isLocal(route)) &&
    remotePeers.every(({ passed }) => passed === 0)
  );
}

/** Where the fault sits when some pod traffic does cross nodes. */
function place(
  facts: Facts,
  routes: Route[],
  blocked: Route[],
): { nodes: string[]; title: string } {
  const clients = nodesOf(blocked);
  const hosts = nodesOf(blocked.map(({ target }) => target));
  const located = locate(blocked);
  const cutOff = (nodes: string[]): { nodes: string[]; title: string } => ({
    nodes,
    title: `The DNS ${nodes.length > 1 ? "pods" : "pod"} on ${listOf(nodes)} cannot be reached from other nodes`,
  });
  if (located.length < clients.length) return cutOff(located);

  const everyoneFails = clients.length > 1 && clients.length === facts.probed.length;
  if (everyoneFails && routes.every((route) => isBlocked(route) !== isLocal(route)))
    return cutOff(hosts);

  // When each of two groups has a replica, every node fails, but each side at the other's replicas.
  const missedBy = groupBy(blocked, ({ node }) => node);
  const missed = (node: string): string =>
    String(
      missedBy
        .get(node)
        ?.map(({ target }) => target.pod)
        .sort(),
    );
  const sides = [...groupBy(clients, missed).values()].sort(
    (a, b) => a.length - b.length || byName(a[0], b[0]),
  );
  const [smaller] = sides;
  if (everyoneFails && sides.length === 2 && smaller) {
    return {
      nodes: smaller,
      title: `Pods on ${who(facts, smaller)} and pods on the other nodes cannot reach each other's DNS pods`,
    };
  }
  const all = routes.filter(({ node }) => missedBy.has(node)).every(isBlocked);
  return {
    nodes: clients,
    title: `Pods on ${who(facts, clients)} cannot reach ${all ? "any DNS pod" : "some DNS pods"}`,
  };
}

function otherPorts(high: Cell[]): "pass" | "fail" | "unknown" {
  if (high.length === 0) return "unknown";
  return high.some(({ passed }) => passed > 0) ? "pass" : "fail";
}

const ABOUT_PORTS = {
  pass: "Another port passes between the same nodes, so the pod network works and something filters DNS.",
  fail: "Another port fails between the same nodes too, so this is the pod network and not DNS.",
  unknown: "Other ports were not tested between these nodes.",
};

export const podNetworkBlocked: Cause = {
  id: "pod-network-blocked",
  effectOf: ["forward-loop", "corefile-invalid"],
  find(facts) {
    const mute = muteReplicas(facts).map(({ name }) => name);
    const routes = directRoutes(facts).filter(({ target }) => !mute.includes(target.pod ?? ""));
    const blocked = routes.filter(isBlocked);
    if (blocked.length === 0) return [];

    const clients = nodesOf(blocked);
    const overlay = isOverlayDown(facts, routes);
    const { nodes, title: shape } = overlay
      ? {
          nodes: facts.probed.map(({ name }) => name),
          title: "Pod traffic does not cross nodes, so only a DNS pod on the same node answers",
        }
      : place(facts, routes, blocked);
    const [cells, high] = [cellsOf(blocked), peerCells(facts, blocked, "high")];
    const ports = otherPorts(high);
    const onPort = ports === "pass" && !overlay ? ` on port ${blocked[0]?.target.port}` : "";
    const families = unique(blocked.map(({ target }) => familyOf(target.address ?? "")));
    const overFamily = routes.some(
      ({ target }) => !families.includes(familyOf(target.address ?? "")),
    )
      ? ` over IPv${families[0]}`
      : "";
    const missedPods = new Set(blocked.map(({ target }) => target.pod));
    const working = routes.filter(({ target, udp }) => isOk(udp) && missedPods.has(target.pod));
    // Probes that reach nothing at all look the same from inside a namespace that denies all traffic.
    const perhapsPolicy =
      routes.every(isBlocked) && ports !== "pass" && unreadPolicies(facts).length > 0;
    const title = perhapsPolicy
      ? `Pods in namespace ${facts.run.setup.namespace} reach no DNS pod, because of a policy or the pod network`
      : shape + onPort + overFamily;
    let confidence: Finding["confidence"] = working.length > 0 ? "confirmed" : "likely";
    if (perhapsPolicy || (working.length === 0 && ports === "unknown")) confidence = "possible";

    return [
      {
        severity: facts.podsSuffer(clients) && !perhapsPolicy ? "critical" : "warning",
        confidence,
        hop: "dns-pods",
        title,
        summary: `Queries sent straight to the DNS pods' addresses get no reply from ${who(facts, clients)}${working.length > 0 ? ", while the same pods answer others" : ""}. ${ABOUT_PORTS[ports]}`,
        nodes: facts.where(nodes),
        evidence: [
          ...fromCells(cells),
          ...fromCells(cellsOf(working), 1),
          ...fromCells(
            high.filter((cell) => isFailing(cell) === (ports === "fail")),
            1,
          ),
          ...fromPods(facts.snapshot.network.pods.filter((pod) => !pod.ready)),
        ],
        confirm: repeatStep(
          facts,
          cells,
          "Ask a DNS pod directly from a failing node. It should time out.",
        ),
        fix:
          ports === "pass"
            ? [
                {
                  text: `Allow UDP and TCP port ${blocked[0]?.target.port} between all nodes and their pods, in ${firewallOf(facts)}.`,
                },
                {
                  text: "Or run DNS on every node, with a Service whose internalTrafficPolicy is Local.",
                },
              ]
            : [
                podNetworkStep(facts),
                {
                  text: "Read the CNI pod's log on a failing node. That it is Ready proves nothing.",
                },
              ],
        notRuledOut: [
          ...(working.length > 0
            ? []
            : [
                "The DNS pods themselves: no tested node got an answer from them. Run again with their own nodes included.",
              ]),
          ...(ports === "fail" && !overlay
            ? ["A firewall that closes every port between these nodes."]
            : []),
          "The way back: the queries may arrive, and the replies be dropped.",
          ...unreadPolicies(facts),
        ],
        explains: [...cells, ...followingFrom(facts, clients)],
      },
    ];
  },
};
