import { inRange } from "@/lib/model/address";
import { selects, type Labels } from "@/lib/model/selector";
import type { Container, Policy, PolicyRule, Snapshot } from "@/lib/model/snapshot";

/** One end of a connection, as NetworkPolicies see it. */
export interface Party {
  /** Absent for what is no pod, such as a cache on the host network. Only an address block matches that. */
  namespace?: string;
  labels: Labels;
  address?: string;
}

export interface Flow {
  from: Party;
  /** The DNS pod and its own port: policies apply after the Service's address is translated. */
  to: Party & { ports: Container["ports"] };
  port: number;
  protocol: "UDP" | "TCP";
}

export interface Denial {
  direction: "egress" | "ingress";
  /** Those that isolate the pod. None of them allows the flow. */
  policies: Policy[];
}

type Policies = Pick<Snapshot, "policies" | "namespaces">;

function allowsPort({ ports }: PolicyRule, flow: Flow): boolean {
  return (
    ports.length === 0 ||
    ports.some(({ protocol, port, endPort }) => {
      if (protocol !== flow.protocol) return false;
      if (typeof port === "string") {
        return flow.to.ports.some(
          (named) => named.name === port && named.port === flow.port && named.protocol === protocol,
        );
      }
      return port === undefined || (flow.port >= port && flow.port <= (endPort ?? port));
    })
  );
}

/** Where a fact is missing, the peer counts as allowed: we name a policy only when we are sure. */
function allowsPeer(
  { peers }: PolicyRule,
  policy: Policy,
  peer: Party,
  { namespaces }: Policies,
): boolean {
  const known = namespaces.find(({ name }) => name === peer.namespace)?.labels;
  const { address } = peer;
  return (
    peers.length === 0 ||
    peers.some(({ block, pods, namespaces: selector }) => {
      if (block)
        return (
          !address ||
          (inRange(address, block.cidr) && !block.except.some((cidr) => inRange(address, cidr)))
        );
      if (peer.namespace === undefined) return false;
      const inNamespace = selector
        ? !known || selects(selector, known)
        : peer.namespace === policy.namespace;
      return inNamespace && selects(pods ?? [], peer.labels);
    })
  );
}

/** The policies that stop a flow, by the rules of networking.k8s.io/v1. */
export function denialOf(flow: Flow, known: Policies): Denial | undefined {
  const ends = [
    ["egress", flow.from, flow.to],
    ["ingress", flow.to, flow.from],
  ] as const;
  for (const [direction, own, peer] of ends) {
    const policies = known.policies.filter(
      (policy) =>
        policy[direction] && policy.namespace === own.namespace && selects(policy.pods, own.labels),
    );
    const allowed = policies.some((policy) =>
      policy[direction]?.some(
        (rule) => allowsPort(rule, flow) && allowsPeer(rule, policy, peer, known),
      ),
    );
    if (policies.length > 0 && !allowed) return { direction, policies };
  }
  return undefined;
}
