import { familyOf } from "@/lib/model/address";
import { isFailing, mainFailure, type Cell } from "@/lib/model/cell";
import type { Finding, Step } from "@/lib/model/finding";
import { unique } from "@/lib/model/lists";
import { firewallOf, podNetworkStep } from "../advice";
import type { Cause } from "../cause";
import {
  cellsOf,
  directRoutes,
  followingFrom,
  isBlocked,
  muteReplicas,
  peerCells,
  unreadPolicies,
} from "../direct";
import { fromCells, fromPods, nodesOf, repeatStep, who } from "../evidence";
import type { Facts } from "../facts";
import { isOk } from "../health";
import { aboutHosts, isOverlayDown, place } from "../partition";

function otherPorts(high: Cell[]): "pass" | "fail" | "unknown" {
  if (high.length === 0) return "unknown";
  return high.some(({ passed }) => passed > 0) ? "pass" : "fail";
}

const ABOUT_PORTS = {
  pass: "Another port passes between the same nodes, so the pod network works and something filters DNS.",
  fail: "Another port fails between the same nodes too, so this is the pod network and not DNS.",
  unknown: "Other ports were not tested between these nodes.",
};

function fixFor(facts: Facts, ports: keyof typeof ABOUT_PORTS, port: number | undefined): Step[] {
  return ports === "pass"
    ? [
        {
          text: `Allow UDP and TCP port ${port} between all nodes and their pods, in ${firewallOf(facts)}.`,
        },
        { text: "Or run DNS on every node, with a Service whose internalTrafficPolicy is Local." },
      ]
    : [
        podNetworkStep(facts),
        { text: "Read the CNI pod's log on a failing node. That it is Ready proves nothing." },
      ];
}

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
    const hosts = nodesOf(blocked.map(({ target }) => target));
    const [host = ""] = hosts;
    // With no probe on its node, one silent replica among others that answer may simply hang.
    const perhapsHung =
      missedPods.size === 1 &&
      working.length === 0 &&
      !routes.every(isBlocked) &&
      clients.length > 1 &&
      !facts.probedNode(host);
    let title = shape + onPort + overFamily;
    if (perhapsHung)
      title = `The DNS pod on ${host} answers no tested node: it hangs, or its node is cut off`;
    if (perhapsPolicy)
      title = `Pods in namespace ${facts.run.setup.namespace} reach no DNS pod, because of a policy or the pod network`;
    const firstStep = perhapsHung
      ? [{ text: `Run again with ${host} among the nodes. That tells the pod from the network.` }]
      : [];
    let confidence: Finding["confidence"] = working.length > 0 ? "confirmed" : "likely";
    if (perhapsPolicy || (working.length === 0 && ports === "unknown")) confidence = "possible";

    return [
      {
        severity: facts.podsSuffer(clients) && !perhapsPolicy ? "critical" : "warning",
        confidence,
        hop: "dns-pods",
        title,
        summary: `Queries sent straight to the DNS pods' addresses ${mainFailure(cells) === "timeout" ? "get no reply" : "are rejected"} from ${who(facts, clients)}${working.length > 0 ? ", while the same pods answer others" : ""}.${aboutHosts(facts, hosts)} ${ABOUT_PORTS[ports]}`,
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
          "Ask a DNS pod directly from a failing node. It should fail.",
        ),
        fix: [...firstStep, ...fixFor(facts, ports, blocked[0]?.target.port)],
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
