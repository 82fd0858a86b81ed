import type { Check } from "@/lib/model/cell";
import { groupBy, unique } from "@/lib/model/lists";
import { defaultGroupKey } from "@/lib/model/nodes";
import { PEER_NAME, PEER_PORTS } from "@/lib/model/wire";
import { checkOf, TWICE, type Scope } from "./check";

const FULL_MESH_NODES = 50;

/** Whom a node asks: everyone or, in a large run, itself and one node of each group. */
export function peersOf({ snapshot, nodes }: Scope, node: string): string[] {
  if (nodes.length <= FULL_MESH_NODES) return nodes;
  const key = defaultGroupKey(snapshot.nodes) ?? "";
  const labels = new Map(snapshot.nodes.map(({ name, labels }) => [name, labels[key]]));
  const turn = nodes.indexOf(node) + 1;
  const groups = [...groupBy(nodes, (name) => labels.get(name)).values()];
  return unique([node, ...groups.map((group) => group[turn % group.length] ?? group[0])]);
}

/** Port 53 beside a high port tells a DNS filter from a broken pod network. */
export function planPeer(node: string, peer: { node: string; address?: string }): Check[] {
  return PEER_PORTS.flatMap((port) =>
    (["udp", "tcp"] as const).map((protocol) =>
      checkOf({
        node,
        protocol,
        target: { kind: "peer", ...peer, port },
        question: { name: PEER_NAME, type: "TXT", purpose: "peer", subject: peer.node },
        expected: { outcomes: ["answer"] },
        samples: protocol === "udp" ? 2 * TWICE : TWICE,
      }),
    ),
  );
}
