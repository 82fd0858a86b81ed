import { mainFailure, type Cell } from "@/lib/model/cell";
import { groupBy } from "@/lib/model/lists";
import { qualified } from "@/lib/model/pods";
import type { Cause, Draft } from "../cause";
import { fromCells, fromTrace, repeatStep } from "../evidence";
import type { Facts } from "../facts";
import { isBad, isDenied } from "../health";
import { suggestionFor } from "../suggest";
import { serviceOf } from "../trace";

function reading(
  facts: Facts,
  name: string,
  cells: Cell[],
): Pick<Draft, "title" | "summary" | "fix"> {
  const { commands } = facts;
  const walk = facts.run.walks.find((each) => each.name === name);
  const service = walk && serviceOf(facts.snapshot, walk);

  if (service?.readyEndpoints === 0) {
    return {
      title: `${name} has no address: its Service is headless, and has no Ready pod`,
      summary:
        "A headless Service's name holds the addresses of its Ready pods, and without any it does not exist.",
      fix: [
        {
          text: "See why no pod is selected or Ready.",
          command: commands.in(service.namespace, "describe", "service", service.name),
        },
        {
          text: "If the pods need the name in order to become Ready, set publishNotReadyAddresses.",
        },
      ],
    };
  }
  if (mainFailure(cells) === "empty") {
    return {
      title: `${name} exists, but has no ${cells[0]?.question.type} record`,
      summary: `DNS works.${service ? ` The name is Service ${qualified(service)}.` : ""}`,
      fix: [{ text: "Ask for another record type, or add the record." }],
    };
  }
  const suggestion = suggestionFor(facts, name);
  const useful = suggestion?.name === name ? undefined : suggestion;
  return {
    title: `${name} does not exist${useful ? `; the nearest match is ${useful.name}` : ""}`,
    summary:
      `DNS works: every server replied, and said so. The name was searched for as a pod in namespace ${facts.run.setup.namespace} would. ${useful?.why ?? ""}`.trim(),
    fix: [
      useful
        ? {
            text: `Use ${useful.name}.`,
            command: commands.in(useful.service.namespace, "get", "service", useful.service.name),
          }
        : {
            text: "Check the spelling. A Service in another namespace is SERVICE.NAMESPACE.",
            command: commands.kubectl("get", "services", "-A"),
          },
    ],
  };
}

export const nameNotFound: Cause = {
  id: "name-not-found",
  effectOf: [
    "external-name-broken",
    "stale-records",
    "search-path",
    "upstream-failing",
    "dns-overloaded",
    "wrong-cluster-domain",
  ],
  find(facts) {
    const byName = groupBy(facts.asked("user-name"), ({ question }) => question.subject ?? "");
    // A name that anyone resolves does exist.
    const missing = [...byName].filter(([, cells]) =>
      cells.every((cell) => isBad(cell) && isDenied(cell)),
    );
    return missing.map(([name, cells]) => ({
      ...reading(facts, name, cells),
      severity: "warning",
      evidence: [fromTrace(name, "Every step of the search list missed."), ...fromCells(cells)],
      confirm: repeatStep(facts, cells),
      notRuledOut: [
        "A private zone that the cluster's upstream does not know.",
        ...facts.snapshot.gaps
          .filter(({ part }) => part === "services")
          .map(({ message }) => `A Service that could not be seen. ${message}`),
      ],
      explains: cells,
    }));
  },
};
