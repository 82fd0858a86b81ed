import { effectiveDnsPolicy } from "@/lib/model/investigation";
import { groupBy } from "@/lib/model/lists";
import { qualified } from "@/lib/model/pods";
import { serviceNameIn } from "@/lib/model/services";
import type { Draft } from "../../cause";
import { fromCells, fromResolver } from "../../evidence";
import type { Facts } from "../../facts";
import { isDenied } from "../../health";

/** A Service's name, asked by a pod whose own settings give it no cluster DNS or no cluster search list. */
export function withoutClusterDns(facts: Facts): Draft[] {
  const { subject } = facts.run;
  if (!subject || effectiveDnsPolicy(subject) === "ClusterFirst") return [];
  const byMistake = subject.hostNetwork && subject.dnsPolicy === "ClusterFirst";

  return [
    ...groupBy(
      facts.failed("user-name").filter(isDenied),
      ({ question }) => question.subject ?? "",
    ),
  ].flatMap(([typed, cells]): Draft[] => {
    const { name, namespace = subject.namespace } = serviceNameIn(typed) ?? {};
    const service = facts.snapshot.services.related.find(
      (each) => each.name === name && each.namespace === namespace,
    );
    if (!service) return [];
    return [
      {
        severity: "critical",
        hop: "pod",
        title: `${qualified(subject)} cannot resolve ${typed}, because of its own dnsPolicy`,
        summary: `Service ${qualified(service)} exists. ${byMistake ? "On the host network, dnsPolicy ClusterFirst falls back to the node's resolvers, which know no Service." : `With dnsPolicy ${subject.dnsPolicy}, the pod gets neither cluster DNS nor its search list unless its dnsConfig names them.`}`,
        nodes: [subject.node],
        evidence: [...fromResolver(facts, [subject.node]), ...fromCells(cells, 1)],
        confirm: [
          {
            text: "Read the pod's resolv.conf.",
            command: facts.commands.in(
              subject.namespace,
              "exec",
              subject.name,
              "--",
              "cat",
              "/etc/resolv.conf",
            ),
          },
        ],
        fix: [
          {
            text: `Set dnsPolicy to ${subject.hostNetwork ? "ClusterFirstWithHostNet" : "ClusterFirst"} in the pod's template.`,
          },
        ],
        explains: cells,
      },
    ];
  });
}
