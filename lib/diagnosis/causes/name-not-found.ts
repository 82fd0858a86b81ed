import { mainFailure } from "@/lib/model/cell";
import { groupBy } from "@/lib/model/lists";
import type { Cause } from "../cause";
import { fromCells, repeatStep } from "../evidence";
import { isBad, isDenied } from "../health";

export const nameNotFound: Cause = {
  id: "name-not-found",
  effectOf: ["external-name-broken", "stale-records"],
  find(facts) {
    const byName = groupBy(facts.asked("user-name"), ({ question }) => question.subject);
    // A name that anyone resolves does exist.
    const missing = [...byName].filter(([, cells]) =>
      cells.every((cell) => isBad(cell) && isDenied(cell)),
    );
    return missing.map(([name, cells]) => ({
      severity: "warning",
      title:
        mainFailure(cells) === "empty"
          ? `${name} exists, but has no ${cells[0].question.type} record`
          : `${name} does not exist`,
      summary: `Every server that was asked replied, and said so. The name was searched for as a pod in namespace ${facts.run.setup.namespace} would.`,
      evidence: fromCells(cells),
      confirm: repeatStep(facts, cells),
      fix: [
        {
          text: "Check the spelling. A Service in another namespace is SERVICE.NAMESPACE.",
          command: facts.commands.kubectl("get", "services", "-A"),
        },
      ],
      notRuledOut: [
        "A headless Service with no Ready pod, which has no record.",
        "A private zone that the cluster's upstream does not know.",
      ],
      explains: cells,
    }));
  },
};
