import { isFailing } from "@/lib/model/cell";
import { firewallOf, podNetworkStep } from "../advice";
import type { Cause } from "../cause";
import {
  cellsOf,
  directRoutes,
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

function otherPorts(facts: Facts, blocked: Route[]): "pass" | "fail" | "unknown" {
  const high = peerCells(facts, blocked, "high");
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
    const nodes = overlay ? facts.probed.map(({ name }) => name) : locate(blocked);
    const isolatedHost = nodes.length < clients.length && !overlay;
    const ports = otherPorts(facts, blocked);
    const all = routes.filter(({ node }) => clients.includes(node)).every(isBlocked);
    const onPort = ports === "pass" ? ` on port ${blocked[0]?.target.port}` : "";
    const working = routes.filter(({ udp }) => isOk(udp));

    let title = `Pods on ${who(facts, clients)} cannot reach ${all ? "any DNS pod" : "some DNS pods"}${onPort}`;
    if (overlay)
      title = "Pod traffic does not cross nodes, so only a DNS pod on the same node answers";
    if (isolatedHost) title = `The DNS pod on ${nodes[0]} is cut off from other nodes${onPort}`;

    return [
      {
        severity: facts.podsSuffer(clients) ? "critical" : "warning",
        confidence: working.length > 0 ? "confirmed" : "likely",
        hop: "dns-pods",
        title,
        summary: `Queries sent straight to the DNS pods' addresses get no reply from ${who(facts, clients)}${working.length > 0 ? ", while the same pods answer others" : ""}. ${ABOUT_PORTS[ports]}`,
        nodes: facts.where(nodes),
        evidence: [
          ...fromCells(cellsOf(blocked)),
          ...fromCells(cellsOf(working), 1),
          ...fromCells(
            peerCells(facts, blocked, "high").filter(
              (cell) => isFailing(cell) === (ports === "fail"),
            ),
            1,
          ),
          ...fromPods(facts.snapshot.network.pods.filter((pod) => !pod.ready)),
        ],
        confirm: repeatStep(
          facts,
          cellsOf(blocked),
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
            : ["The DNS pods themselves: no tested node got an answer from them."]),
          ...(ports === "fail" && !overlay
            ? ["A firewall that closes every port between these nodes."]
            : []),
          "The way back: the queries may arrive, and the replies be dropped.",
          ...unreadPolicies(facts),
        ],
        explains: [...cellsOf(blocked), ...facts.inFront(clients)],
      },
    ];
  },
};
