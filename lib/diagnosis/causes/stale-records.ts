import { mainFailure, type Cell } from "@/lib/model/cell";
import { capitalised } from "@/lib/model/words";
import type { Cause } from "../cause";
import { fromCells, logStep, repeatStep, whichReplicas } from "../evidence";
import { isOk } from "../health";
import { fromLines, linesOf } from "../logs";

function disagrees(cell: Cell): boolean {
  return ["nxdomain", "empty", "wrong-answer"].includes(mainFailure([cell]) ?? "");
}

export const staleRecords: Cause = {
  id: "stale-records",
  effectOf: ["dns-api-access"],
  find(facts) {
    const wrong = facts
      .failed("newest-service", "user-name")
      .filter((cell) => cell.expected.address && disagrees(cell));
    const cells = wrong.filter(({ target }) => target.kind === "dns-pod");
    const pods = facts.serving.filter(({ name }) =>
      cells.some(({ target }) => target.pod === name),
    );
    const [pod] = pods;
    if (!pod) return [];
    const current = [...facts.asked("newest-service"), ...facts.asked("user-name")].filter(
      (cell) =>
        isOk(cell) &&
        cell.target.kind === "dns-pod" &&
        cell.question.name === cells[0]?.question.name,
    );

    return [
      {
        severity: "warning",
        confidence: current.length > 0 ? "confirmed" : "likely",
        hop: "dns-pods",
        title: `${capitalised(whichReplicas(facts, pods))} gave answers that are out of date`,
        summary: `The API has ${cells[0]?.question.subject} at ${cells[0]?.expected.address}, and the replica does not, even allowing for its cache. It has stopped following the API, stays Ready, and is right only about older Services.`,
        nodes: facts.whereReplicas(pods),
        evidence: [
          ...fromCells(cells, 1),
          ...fromCells(current, 1),
          ...fromLines(linesOf(facts, pods, "api-unreachable", "api-forbidden")),
        ],
        confirm: [
          ...repeatStep(facts, cells, "Ask that replica for the Service."),
          ...logStep(facts, pod, "Look for failed watches."),
        ],
        fix: [
          { text: `Check that pods on ${pod.node} can reach the API server.` },
          {
            text: "Then delete the stale pod, and see its replacement become Ready before you touch another.",
            command: facts.commands.in(pod.namespace, "delete", "pod", pod.name),
          },
        ],
        restartWarning:
          current.length > 0
            ? undefined
            : "If the pods cannot reach the API, new ones will have no records at all. Replace one, and watch it.",
        notRuledOut:
          current.length > 0
            ? []
            : ["A Corefile that serves only some namespaces or labels, or rewrites this name."],
        explains: [
          ...wrong,
          ...facts
            .failed("alias", "user-name")
            .filter(
              (cell) => mainFailure([cell]) === "nxdomain" && cell.question.name.includes(".svc."),
            ),
        ],
      },
    ];
  },
};
