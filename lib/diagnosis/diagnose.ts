import { isTyped } from "@/lib/model/cell";
import type { Finding } from "@/lib/model/finding";
import { byName, defined, unique } from "@/lib/model/lists";
import { sharedLabels } from "@/lib/model/nodes";
import { count, labelList, listOf } from "@/lib/model/words";
import type { Cause, Draft } from "./cause";
import { Facts, type Observations } from "./facts";
import { CAUSES } from "./registry";
import { UNEXPLAINED, unexplained, unexplainedLookups } from "./unexplained";

type Found = Draft & { cause: Pick<Cause, "id" | "effectOf"> };

const SEVERITIES: Finding["severity"][] = ["critical", "warning", "info"];

function follows(effect: Found, root: Found): boolean {
  if (!effect.cause.effectOf?.includes(root.cause.id) || root.severity === "info") return false;
  const explained = new Set(root.explains);
  return (effect.explains ?? []).every((cell) => explained.has(cell));
}

function finish(facts: Facts, found: Found, all: Found[]): Finding {
  const { cause, severity, hop, evidence, restartWarning } = found;
  const nodes = unique(found.nodes ?? []).sort(byName);
  const own = new Set(nodes);
  const shared = sharedLabels(
    facts.snapshot.nodes.filter(({ name }) => own.has(name)),
    facts.snapshot.nodes.filter(({ name }) => facts.probedNode(name) && !own.has(name)),
  );
  const labels = labelList(shared).slice(0, 2);
  const sharing = `${nodes.length > 3 ? `These ${count(nodes.length, "node")}` : listOf(nodes)} ${nodes.length === 1 ? "has" : "share"} ${listOf(labels)}, which no other tested node has.`;
  return {
    cause: cause.id,
    severity,
    title: found.title,
    summary: labels.length > 0 ? `${found.summary} ${sharing}` : found.summary,
    nodes,
    sharedLabels: labels.length > 0 ? shared : undefined,
    names: unique([
      ...(found.names ?? []),
      ...defined((found.explains ?? []).filter(isTyped).map(({ question }) => question.subject)),
    ]),
    hop,
    confidence: found.confidence ?? "confirmed",
    evidence,
    confirm: found.confirm ?? [],
    fix: found.fix ?? [],
    notRuledOut: found.notRuledOut ?? [],
    restartWarning,
    effects: all
      .filter((other) => follows(other, found))
      .map((other) => ({ cause: other.cause.id, title: other.title })),
    help: `/help/${cause.id}`,
  };
}

/** Root causes first, each with its effects folded in. The order of the registry plays no part. */
export function diagnose(observations: Observations, facts = new Facts(observations)): Finding[] {
  const all: Found[] = CAUSES.flatMap((cause) =>
    cause.find(facts).map((draft) => ({ ...draft, cause })),
  );

  // A note never accounts for a failure, so a report with one is never healthy.
  const explained = new Set(
    all.filter(({ severity }) => severity !== "info").flatMap(({ explains }) => explains ?? []),
  );
  const rest = facts.failures.filter((cell) => !explained.has(cell));
  if (rest.length > 0) all.push({ ...unexplained(facts, rest), cause: { id: UNEXPLAINED } });

  const lookups = facts.run.lookups.filter(({ state }) => state === "fail");
  if (lookups.length > 0 && all.every(({ severity }) => severity === "info"))
    all.push({ ...unexplainedLookups(facts, lookups), cause: { id: UNEXPLAINED } });

  return all
    .filter((found) => !all.some((root) => follows(found, root)))
    .sort(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        Number(a.cause.id === UNEXPLAINED) - Number(b.cause.id === UNEXPLAINED) ||
        (b.explains?.length ?? 0) - (a.explains?.length ?? 0) ||
        byName(a.cause.id, b.cause.id),
    )
    .map((found) => finish(facts, found, all));
}
