import { isFailing, type Cell } from "@/lib/model/cell";
import { groupBy } from "@/lib/model/lists";
import { listOf } from "@/lib/model/words";
import { editConfigStep } from "../../advice";
import type { Draft } from "../../cause";
import { fromCells, repeatStep, whichReplicas } from "../../evidence";
import type { Facts } from "../../facts";
import { alsoUpstream } from "../../forwarded";
import { askedDirectly } from "./readings";

export function stubZones(facts: Facts, alreadyExplained: Cell[]): Draft[] {
  const cells = facts.failed("forward-zone").filter((cell) => !alreadyExplained.includes(cell));
  return [...groupBy(cells, ({ question }) => question.subject ?? "")].map(([zone, failed]) => {
    const pods = facts.serving.filter(({ name }) =>
      failed.some(({ target }) => target.pod === name),
    );
    const servers = listOf(
      facts.dns.config.forwards.find((forward) => forward.zone === zone)?.to ?? [],
    );
    const targetsHere = facts.snapshot.services.aliases
      .filter(({ target }) => `.${target}`.endsWith(`.${zone}`))
      .map(({ namespace, name }) => `${namespace}/${name}`);
    return {
      severity: "warning",
      hop: "upstream",
      title: `Names under ${zone} fail at ${whichReplicas(facts, pods)}`,
      summary: `That zone is forwarded to ${servers}, which gives no usable reply. Other names are not affected by this.`,
      nodes: facts.whereReplicas(pods),
      evidence: [...fromCells(failed), ...fromCells(askedDirectly(facts, zone), 1)],
      confirm: repeatStep(facts, failed),
      fix: [
        {
          text: `Check that ${servers} is up, serves ${zone}, and can be reached from the DNS pods.`,
        },
        editConfigStep(facts, "Or correct the zone's forwarder."),
      ],
      explains: [
        ...failed,
        ...alsoUpstream(facts).filter(({ answers }) =>
          answers.some((answer) => answer.endsWith(`.${zone}`)),
        ),
        ...facts
          .failed("alias", "alias-target")
          .filter(({ question }) => targetsHere.includes(question.subject ?? "")),
        ...[
          ...facts.failed("search-suffix", "user-name", "user-target"),
          ...facts.asked("user-uncached").filter(isFailing),
        ].filter(({ question }) => question.name.endsWith(`.${zone}`)),
      ],
    };
  });
}
