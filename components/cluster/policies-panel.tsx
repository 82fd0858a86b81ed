import type { ReactNode } from "react";
import { qualified } from "@/lib/model/pods";
import { formatSelector, type Selector } from "@/lib/model/selector";
import type { PolicyRule, Snapshot } from "@/lib/model/snapshot";
import { Table } from "../ui/table";

function some(selector: Selector | undefined, things: string): string {
  return selector?.length ? `${things} with ${formatSelector(selector)}` : `all ${things}`;
}

function describe(rules: PolicyRule[] | undefined): ReactNode {
  if (!rules) return <span className="text-muted">Not restricted</span>;
  if (rules.length === 0) return "Nothing";
  return rules.map(({ peers, ports }, index) => {
    const who = peers.map(({ block, pods, namespaces }) =>
      block
        ? [block.cidr, ...block.except].join(" except ")
        : `${some(pods, "pods")} in ${namespaces ? some(namespaces, "namespaces") : "this namespace"}`,
    );
    const what = ports.map(({ protocol, port = "", endPort }) =>
      `${protocol} ${port}${endPort ? `–${endPort}` : ""}`.trim(),
    );
    return (
      <p key={index} className="wrap-anywhere">
        {what.join(", ") || "Any port"}: {who.join("; ") || "anywhere"}
      </p>
    );
  });
}

export function PoliciesPanel({ snapshot }: { snapshot: Snapshot }): ReactNode {
  return (
    <Table
      label="NetworkPolicies"
      rows={snapshot.policies}
      empty="No NetworkPolicy was found in the namespaces of the probes and of DNS."
      refersTo={(policy) => [{ kind: "policy", id: qualified(policy) }]}
      columns={[
        { title: "Policy", render: (policy) => <span className="mono">{qualified(policy)}</span> },
        { title: "Selects", render: ({ pods }) => some(pods, "pods") },
        { title: "Allows in", render: ({ ingress }) => describe(ingress) },
        { title: "Allows out", render: ({ egress }) => describe(egress) },
      ]}
    />
  );
}
