import type { Cause } from "../cause";
import { fromTrace } from "../evidence";
import type { Facts } from "../facts";
import { isOk } from "../health";
import { pastedStranger } from "../pasted-server";

/** The pasted lookup failed at cluster DNS, and the same name resolves everywhere now. */
function passesNow(facts: Facts): boolean {
  const { sighting } = facts.run;
  const cells = facts.cells.filter(
    ({ question, target }) => question.purpose === "user-name" && target.kind === "nameserver",
  );
  const failed = sighting !== undefined && sighting.symptom !== "none";
  return (
    failed &&
    !pastedStranger(facts) &&
    cells.length > 0 &&
    cells.every(isOk) &&
    facts.failures.length === 0
  );
}

/** The name is one that resolves only through the search list, which is what the applet gets wrong. */
function isFalseAlarm(facts: Facts): boolean {
  const { sighting, walks } = facts.run;
  const own = walks.filter(({ name }) => sighting?.names.includes(name));
  return (
    sighting?.newBusyBox === true &&
    passesNow(facts) &&
    own.length > 0 &&
    own.every(({ name, chosen }) => chosen !== name.replace(/\.$/, ""))
  );
}

export const busyboxNslookup: Cause = {
  id: "busybox-nslookup",
  find(facts) {
    const [walk] = facts.run.walks;
    if (!walk || !isFalseAlarm(facts)) return [];
    return [
      {
        severity: "info",
        title: "DNS is fine; the tool is wrong",
        summary: `BusyBox's nslookup does not use the search list as applications do. For them, ${walk.name} resolves as ${walk.chosen}. Test with getent, with dig +search, or with the full name.`,
        evidence: [fromTrace(walk.name, "The search list, as applications go through it.")],
      },
    ];
  },
};

export const notReproduced: Cause = {
  id: "not-reproduced",
  find(facts) {
    if (!passesNow(facts) || isFalseAlarm(facts)) return [];
    return [
      {
        severity: "info",
        title: "The pasted failure did not happen again",
        summary:
          "It was real, so it comes and goes, or is particular to that pod. Run as that pod, and watch for a while.",
        evidence: [fromTrace("pasted", "What was pasted.")],
      },
    ];
  },
};
