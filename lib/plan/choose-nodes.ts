import { groupBy, spread, unique } from "@/lib/model/lists";
import { defaultGroupKey, whyNotTestable } from "@/lib/model/nodes";
import { isLive } from "@/lib/model/pods";
import { Problem } from "@/lib/model/problem";
import { MAX_NODES, type RunRequest } from "@/lib/model/request";
import { parseSelector, selects } from "@/lib/model/selector";
import type { Node, Snapshot } from "@/lib/model/snapshot";
import { count, listOf } from "@/lib/model/words";

/** A run that names no nodes tests them all up to this many, and a sample of this size above. */
export const DEFAULT_NODES = 50;
const MAX_FORWARDERS = 3;

export interface Choice {
  nodes: Node[];
  leftOut: number;
}

/** One node of each kind that could behave differently, then an even spread of the rest. */
function sample({ nodes, dns }: Snapshot): Node[] {
  const testable = nodes.filter((node) => !whyNotTestable(node));
  const group = defaultGroupKey(nodes) ?? "";
  const hosts = new Set(dns.pods.map((pod) => pod.node));
  const traits: ((node: Node) => unknown)[] = [
    (node) => hosts.has(node.name) && node.labels[group],
    (node) => node.labels[group],
    (node) => node.labels["topology.kubernetes.io/zone"],
    (node) => node.kernelVersion,
    (node) => node.kubeletVersion,
  ];
  const covering = traits.flatMap((trait) =>
    [...groupBy(testable, trait).values()].map(([first]) => first),
  );
  const chosen = new Set(
    unique([
      ...covering,
      ...spread(
        testable.filter(({ name }) => hosts.has(name)),
        10,
      ),
      ...spread(testable, DEFAULT_NODES),
    ]).slice(0, DEFAULT_NODES),
  );
  return nodes.filter((node) => chosen.has(node));
}

/** A user who may not list nodes can still test those that they name. The kubelet will say the rest. */
function assumedNode(name: string): Node {
  const unknown = {
    labels: {},
    taints: [],
    addresses: [],
    podRanges: [],
    kubeletVersion: "",
    kernelVersion: "",
  };
  return { ...unknown, name, ready: true, os: "linux", cordoned: false, createdAt: "" };
}

/** The named nodes and those that the selector matches; with neither, the whole cluster. */
export function chooseNodes(
  snapshot: Snapshot,
  request: Pick<RunRequest, "nodes" | "selector">,
): Choice {
  const selector = parseSelector(request.selector ?? "");
  const gap = snapshot.gaps.find(({ part }) => part === "nodes");
  if (gap) {
    if (request.nodes.length > 0 && selector.length === 0)
      return { nodes: request.nodes.map(assumedNode), leftOut: 0 };
    throw new Problem(
      gap.forbidden ? "api_forbidden" : "api_failed",
      gap.message,
      "Or name the nodes to test, with --node.",
    );
  }

  const all = snapshot.nodes;
  if (request.nodes.length === 0 && selector.length === 0) {
    const nodes = all.length > DEFAULT_NODES ? sample(snapshot) : all;
    return { nodes, leftOut: all.length - nodes.length };
  }

  const names = all.map(({ name }) => name);
  const unknown = request.nodes.filter((name) => !names.includes(name));
  if (unknown.length > 0) {
    throw new Problem(
      "unknown_node",
      `Context "${snapshot.context}" has no node named ${listOf(unknown)}.`,
      `Its nodes are ${listOf(names, 6)}.`,
    );
  }
  const matches = (node: Node): boolean => selector.length > 0 && selects(selector, node.labels);
  if (selector.length > 0 && !all.some(matches)) {
    throw new Problem("unknown_node", `No node matches the selector "${request.selector}".`);
  }
  const nodes = all.filter((node) => request.nodes.includes(node.name) || matches(node));
  if (nodes.length > MAX_NODES) {
    throw new Problem(
      "too_large",
      `That is ${count(nodes.length, "node")}; a run takes at most ${MAX_NODES}.`,
    );
  }
  return { nodes, leftOut: 0 };
}

/** The chosen nodes on which a DNS pod forwards to upstreams, so that those matter from there. */
export function forwardingNodes({ dns }: Snapshot, nodes: Node[]): string[] {
  const hosts = dns.pods.filter(isLive).map((pod) => pod.node);
  const names = nodes
    .filter((node) => hosts.includes(node.name) && !whyNotTestable(node))
    .map(({ name }) => name);
  return spread(names, MAX_FORWARDERS);
}

/** Whether learning the upstreams takes a second probe, one that is given the node's own resolv.conf. */
export function needsHostResolver({ dns }: Snapshot, outsideName: string | undefined): boolean {
  const root = dns.config.forwards.find(({ zone }) => zone === ".");
  const usesFile = root ? root.to.includes("/etc/resolv.conf") : dns.config.files.length === 0;
  return (
    outsideName !== undefined && usesFile && dns.pods.some((pod) => pod.dnsPolicy === "Default")
  );
}
