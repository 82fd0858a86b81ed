import { groupBy, unique } from "@/lib/model/lists";
import { qualified } from "@/lib/model/pods";
import type { Policy } from "@/lib/model/snapshot";
import { listOf } from "@/lib/model/words";
import type { Cause } from "../cause";
import { deniedCells, unreadPolicies } from "../direct";
import { fromCells, nodesOf } from "../evidence";
import type { Facts } from "../facts";
import type { Denial } from "../policy";

/** A policy that allows DNS. Policies add up, so the one that denies need not change. */
function allowingRule(facts: Facts, { direction, policies }: Denial, port: number): string {
  const dnsNamespace = facts.serving[0]?.namespace ?? "";
  const dnsPods = { matchLabels: facts.dns.service?.selector ?? {} };
  const ports = ["UDP", "TCP"].map((protocol) => ({ protocol, port }));
  const toDns = {
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": dnsNamespace } },
    podSelector: dnsPods,
  };
  const spec =
    direction === "egress"
      ? { podSelector: {}, policyTypes: ["Egress"], egress: [{ to: [toDns], ports }] }
      : {
          podSelector: dnsPods,
          policyTypes: ["Ingress"],
          ingress: [{ from: [{ namespaceSelector: {} }], ports }],
        };
  const policy = {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { name: "allow-dns" },
    spec,
  };
  return `${facts.commands.in(policies[0]?.namespace ?? "", "apply", "-f", "-")} <<'EOF'\n${JSON.stringify(policy)}\nEOF`;
}

function selectsAll(policies: Policy[]): boolean {
  return policies.some(({ pods }) => pods.length === 0);
}

export const networkPolicy: Cause = {
  id: "network-policy",
  find(facts) {
    return [...groupBy(deniedCells(facts), ({ direction }) => direction).values()].map((denied) => {
      const [denial] = denied;
      const cells = denied.map(({ cell }) => cell);
      const protocols = unique(cells.map(({ protocol }) => protocol));
      const { namespace } = facts.run.setup;
      const egress = denial.direction === "egress";
      const names = listOf(denial.policies.map(qualified));
      const over = protocols.length === 1 ? ` over ${protocols[0]?.toUpperCase()}` : "";
      // A new policy that selects more pods than the old ones would isolate those that were free.
      const safeToAdd = !egress || selectsAll(denial.policies);

      return {
        severity: "warning",
        hop: egress ? "pod" : "dns-pods",
        title: `NetworkPolicy ${names} blocks DNS${over} for pods in namespace ${namespace}`,
        summary: egress
          ? `It restricts egress there, and no rule allows port ${denial.cell.target.port} to the DNS pods. This follows the namespace, not the nodes, and says nothing about DNS for the rest of the cluster.`
          : `It restricts ingress to the DNS pods, and no rule allows port ${denial.cell.target.port} from ${namespace}. Every namespace that it does not allow is affected alike.`,
        evidence: [
          ...denial.policies.map((policy) => ({
            text: `${qualified(policy)} selects ${egress ? "the probes" : "the DNS pods"}, and does not allow this ${denial.direction}.`,
            ref: { kind: "policy" as const, id: qualified(policy) },
          })),
          ...fromCells(cells),
        ],
        confirm: [
          {
            text: "Read the policies.",
            command: facts.commands.in(
              denial.policies[0]?.namespace ?? "",
              "describe",
              "networkpolicy",
            ),
          },
        ],
        fix: [
          safeToAdd
            ? {
                text: "If those pods should have DNS, allow it.",
                command: allowingRule(facts, denial, denial.cell.target.port),
              }
            : {
                text: `If those pods should have DNS, add an egress rule for UDP and TCP port ${denial.cell.target.port} to ${names}.`,
              },
          {
            text: "To test the cluster itself, run the probes in a namespace that may use DNS: set it in Settings, or with --namespace.",
          },
        ],
        notRuledOut: [
          "Another fault behind the policy: the probes could not see past it.",
          ...unreadPolicies(facts),
        ],
        explains: [
          ...cells,
          ...facts.inFront(nodesOf(cells)).filter(({ protocol }) => protocols.includes(protocol)),
        ],
      };
    });
  },
};
