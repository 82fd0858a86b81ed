import type { Step } from "@/lib/model/finding";
import type { Snapshot } from "@/lib/model/snapshot";
import type { Facts } from "./facts";

type Provider = "aws" | "gce" | "azure";

const LABEL_DOMAINS: [Provider, RegExp][] = [
  ["aws", /^(eks\.amazonaws\.com|alpha\.eksctl\.io)\//],
  ["gce", /^cloud\.google\.com\//],
  ["azure", /^kubernetes\.azure\.com\//],
];

/** Only ever chooses the wording of a fix. */
export function providerOf({ nodes }: Snapshot): Provider | undefined {
  return LABEL_DOMAINS.find(([provider, pattern]) =>
    nodes.some(
      (node) =>
        node.provider === provider || Object.keys(node.labels).some((key) => pattern.test(key)),
    ),
  )?.[0];
}

const FIREWALLS: Record<Provider, string> = {
  aws: "the nodes' security groups and the subnets' network ACLs",
  gce: "the VPC firewall rules, with the pod range as the source",
  azure: "the subnets' network security groups, with the pod range as the source",
};

export function firewallOf({ snapshot }: Facts): string {
  const provider = providerOf(snapshot);
  return provider ? FIREWALLS[provider] : "the firewalls on and between the nodes";
}

const TUNNELS: Record<string, string> = {
  Flannel: "UDP 8472 (VXLAN)",
  Canal: "UDP 8472 (VXLAN)",
  Cilium: "UDP 8472 (VXLAN) or UDP 6081 (Geneve)",
  Calico: "TCP 179 (BGP) and IP protocol 4 (IP-in-IP), or UDP 4789 (VXLAN)",
  "Weave Net": "TCP 6783, UDP 6783 and UDP 6784",
  Antrea: "UDP 6081 (Geneve)",
  "OVN-Kubernetes": "UDP 6081 (Geneve)",
};

export function podNetworkStep(facts: Facts): Step {
  const { cni } = facts.snapshot.network;
  const tunnel = cni && TUNNELS[cni];
  return {
    text: tunnel
      ? `${cni} carries pod traffic over ${tunnel}. Allow that between all nodes in ${firewallOf(facts)}.`
      : `Allow pod traffic between all nodes, and the CNI's tunnel if it has one, in ${firewallOf(facts)}. Then check each node's routes to the other nodes' pod ranges.`,
  };
}

export function restartStep({ dns, commands }: Facts, text: string): Step {
  const [workload] = dns.workloads;
  const name = `${workload?.kind.toLowerCase()}/${workload?.name}`;
  return { text, command: workload && commands.in(workload.namespace, "rollout", "restart", name) };
}

export function editConfigStep(
  { dns, commands, snapshot }: Facts,
  text: string,
  file = dns.config.files[0],
): Step {
  if (snapshot.apiGroups.includes("operator.openshift.io")) {
    return {
      text: `${text} The DNS operator owns the Corefile, so change it there.`,
      command: commands.kubectl("edit", "dns.operator/default"),
    };
  }
  const reverted = providerOf(snapshot) === "azure" && file?.role === "corefile";
  return {
    text: reverted ? `${text} AKS reverts edits to this ConfigMap: use coredns-custom.` : text,
    command:
      file &&
      commands.in(
        file.namespace,
        "edit",
        "configmap",
        reverted ? "coredns-custom" : file.configMap,
      ),
  };
}

export function kubeletConfigStep({ commands }: Facts, node: string, field: string): Step {
  return {
    text: `Read ${field} from the kubelet of ${node}.`,
    command: `${commands.kubectl("get", "--raw", `/api/v1/nodes/${node}/proxy/configz`)} | jq .kubeletconfig.${field}`,
  };
}
