import { unique } from "@/lib/model/lists";
import { editConfigStep, firewallOf } from "../advice";
import type { Cause, Draft } from "../cause";
import { fromCells, logStep, nodesOf, repeatStep, who } from "../evidence";
import type { Facts } from "../facts";
import { isBad } from "../health";
import { fromLines, recentLines } from "../logs";

function truncatedWithoutTcp(facts: Facts): Draft[] {
  const truncated = facts
    .asked("user-name")
    .filter(({ target, outcomes }) => target.kind === "nameserver" && outcomes.truncated);
  const overTcp = facts.failures.filter(
    (cell) =>
      cell.protocol === "tcp" &&
      cell.target.kind === "nameserver" &&
      truncated.some(
        ({ node, question }) =>
          node === cell.node &&
          (cell.question.purpose === "cluster-name" || cell.question.name === question.name),
      ),
  );
  if (!overTcp.some(isBad)) return [];
  const nodes = nodesOf(overTcp);
  return [
    {
      severity: "critical",
      title: `The answer for ${truncated[0]?.question.subject} is too large for UDP, and TCP fails from ${who(facts, nodes)}`,
      summary:
        "A resolver that gets a truncated reply asks again over TCP. Without that, it gets part of the answer or none.",
      nodes: facts.where(nodes),
      evidence: [...fromCells(truncated, 1), ...fromCells(overTcp)],
      confirm: repeatStep(facts, overTcp),
      fix: [
        {
          text: `Allow TCP port 53 to the DNS pods and on to the upstream, in the Service, in policies and in ${firewallOf(facts)}.`,
        },
      ],
      notRuledOut: ["musl before 1.2.4 (Alpine 3.18), which never asks over TCP at all."],
      explains: overTcp,
    },
  ];
}

function overflows(facts: Facts): Draft[] {
  const lines = recentLines(facts, facts.serving, "oversized");
  if (lines.length < 3) return [];
  return [
    {
      severity: "warning",
      confidence: "likely",
      hop: "upstream",
      title: "An upstream sends replies too large for CoreDNS to read",
      summary: "Lookups of the names in these log lines fail with SERVFAIL. Other names work.",
      nodes: facts.whereReplicas(unique(lines.map(({ pod }) => pod))),
      evidence: fromLines(lines, 2),
      confirm: logStep(facts, lines[0]?.pod, "See which names they are."),
      fix: [
        { text: "Upgrade CoreDNS to 1.11.3 or later, which copes with such replies." },
        editConfigStep(facts, "Or add `force_tcp` to `forward`."),
      ],
    },
  ];
}

export const largeAnswer: Cause = {
  id: "large-answer",
  find: (facts) => [...truncatedWithoutTcp(facts), ...overflows(facts)],
};
