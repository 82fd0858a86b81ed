import { mainFailure, outcomeWord } from "@/lib/model/cell";
import { isAddress } from "@/lib/model/address";
import { qualified } from "@/lib/model/pods";
import { listOf } from "@/lib/model/words";
import type { Cause } from "../cause";
import { fromCells, repeatStep } from "../evidence";
import { isDenied, isOk } from "../health";
import { fromLines, linesOf } from "../logs";

export const externalNameBroken: Cause = {
  id: "external-name-broken",
  effectOf: ["upstream-failing", "dns-overloaded", "stale-records"],
  find(facts) {
    const failed = facts.failed("alias", "alias-target");
    const aliases = facts.snapshot.services.aliases.filter((alias) =>
      failed.some(({ question }) => question.subject === qualified(alias)),
    );
    const [first] = aliases;
    if (!first) return [];

    const target = facts
      .asked("alias-target")
      .find(({ question }) => question.subject === qualified(first));
    let reading = `Lookups of its target ${first.target} fail: ${outcomeWord(mainFailure(failed))}.`;
    if (target && isDenied(target))
      reading = `Its target ${first.target} does not exist, or has no address.`;
    if (isOk(target))
      reading = `Its target ${first.target} resolves, but the alias does not lead there.`;
    if (isAddress(first.target))
      reading = `Its target ${first.target} is an address, and an ExternalName must be a name.`;
    const aliasNames = failed.map(({ question }) => question.name);
    const { aliasCount, aliases: sampled } = facts.snapshot.services;

    return [
      {
        severity: "warning",
        confidence: target && isDenied(target) ? "confirmed" : "likely",
        title:
          aliases.length === 1
            ? `The ExternalName Service ${qualified(first)} leads to no address`
            : `The ExternalName Services ${listOf(aliases.map(qualified), 3)} lead to no address`,
        summary: `${aliases.length > 1 ? `Take ${qualified(first)}. ` : ""}${reading} Only the clients of ${aliases.length > 1 ? "these Services" : "this Service"} are affected.`,
        evidence: [
          ...fromCells(failed, 4),
          ...fromLines(linesOf(facts, facts.serving, "missing-target")),
        ],
        confirm: repeatStep(facts, target ? [target] : failed, "Ask for the target itself."),
        fix: [
          {
            text: "Restore the target's record, point the Service at a name that exists, or delete it if nothing uses it.",
            command: facts.commands.in(first.namespace, "edit", "service", first.name),
          },
        ],
        notRuledOut:
          aliasCount > sampled.length
            ? [`Other aliases: ${sampled.length} of ${aliasCount} were tested.`]
            : [],
        explains: [
          ...failed,
          ...facts
            .failed("user-name", "user-target")
            .filter(({ question }) => aliasNames.includes(question.name)),
        ],
      },
    ];
  },
};
