import { isTyped, type Cell } from "@/lib/model/cell";
import type { Lookup, Walk } from "@/lib/model/investigation";
import { groupBy, sum, unique } from "@/lib/model/lists";
import { qualified } from "@/lib/model/pods";
import type { Report } from "@/lib/model/report";
import type { KnownService, Snapshot } from "@/lib/model/snapshot";
import { count, latency, listOf } from "@/lib/model/words";

/** All that a run learnt about one typed name. */
export interface Trace {
  name: string;
  state: Cell["state"];
  conclusion: string;
  /** Nodes that took the same steps are shown as one. */
  walks: (Walk & { nodes: string[]; cost?: string })[];
  /** The CNAME chain, down to the records at its end. */
  chain: string[];
  /** What the API says that the answer should be. */
  expectation?: string;
  lookups: Lookup[];
}

/** The Service that a walk ended on, whatever the cluster's domain. */
export function serviceOf({ services }: Snapshot, { chosen }: Walk): KnownService | undefined {
  return services.related.find(({ name, namespace }) =>
    chosen.startsWith(`${name}.${namespace}.svc.`),
  );
}

function expectationOf(service: KnownService): string {
  const name = `Service ${qualified(service)}`;
  if (service.externalName) return `${name} is an alias for ${service.externalName}.`;
  if (service.addresses.length > 0) return `${name} has the address ${listOf(service.addresses)}.`;
  return `${name} is headless${service.readyEndpoints === undefined ? "" : `, with ${count(service.readyEndpoints, "Ready pod")}`}.`;
}

function costOf({ name, steps, chosen }: Walk): string | undefined {
  const wasted = steps.slice(
    0,
    Math.max(
      0,
      steps.findIndex((step) => step.name === chosen),
    ),
  );
  if (wasted.length === 0) return undefined;
  const cost = `Each lookup first misses ${count(wasted.length, "time")}: ${2 * wasted.length} queries for A and AAAA, and ${latency(sum(wasted, ({ ms }) => ms ?? 0))}.`;
  return `${cost} Written as ${chosen}. it would miss none${chosen === name ? ", and neither would it with a lower ndots" : ""}.`;
}

function conclusionOf(
  report: Report,
  name: string,
  cells: Cell[],
): Pick<Trace, "state" | "conclusion"> {
  const finding = report.findings.find(
    ({ names, severity }) => severity !== "info" && names.includes(name),
  );
  if (finding)
    return {
      state: finding.severity === "critical" ? "fail" : "partial",
      conclusion: `${finding.title}.`,
    };
  const asPodsAsk = cells.filter(
    ({ target, protocol, question }) =>
      target.kind === "nameserver" && protocol === "udp" && question.purpose === "user-name",
  );
  const unsure = unique(asPodsAsk.filter(({ state }) => state !== "pass").map(({ node }) => node));
  const clean = unique(asPodsAsk.map(({ node }) => node)).filter((node) => !unsure.includes(node));
  const inside = report.lookups.find((lookup) => lookup.name === name && lookup.by === "pod");
  if (cells.length === 0 && inside)
    return { state: inside.state, conclusion: "It was asked only from inside the pod." };
  if (clean.length === 0 && inside?.state === "pass")
    return {
      state: "pass",
      conclusion: `It resolves inside the pod. ${asPodsAsk[0]?.reason ?? ""}`.trim(),
    };
  if (clean.length === 0)
    return {
      state: "untested",
      conclusion:
        report.status === "running"
          ? "Being traced."
          : "No node got a clean answer, for reasons that are not particular to this name.",
    };
  if (unsure.length === 0)
    return {
      state: "pass",
      conclusion: `It resolves from ${clean.length > 1 ? `all ${clean.length} tested nodes` : clean[0]}.`,
    };
  return {
    state: "partial",
    conclusion: `It resolves from ${listOf(clean)}, and not every time from ${listOf(unsure)}.`,
  };
}

export function traceOf(report: Report, name: string): Trace {
  const cells = report.cells.filter((cell) => isTyped(cell) && cell.question.subject === name);
  const walks = report.walks.filter((walk) => walk.name === name && walk.steps.length > 0);
  const shape = ({ steps }: Walk): string =>
    steps.map((step) => `${step.name} ${step.outcome}`).join();
  const service = walks[0] && serviceOf(report.snapshot, walks[0]);
  const answered = cells.filter(
    ({ question, answers }) => question.purpose === "user-name" && answers.length > 0,
  );
  return {
    name,
    ...conclusionOf(report, name, cells),
    walks: [...groupBy(walks, shape).values()].map((alike) => ({
      ...alike[0],
      nodes: alike.map(({ node }) => node).sort(),
      cost: costOf(alike[0]),
    })),
    chain: (answered.find(({ state }) => state === "pass") ?? answered[0])?.answers ?? [],
    expectation: service && expectationOf(service),
    lookups: report.lookups
      .filter((lookup) => lookup.name === name)
      .sort((a, b) => `${a.node} ${a.by}`.localeCompare(`${b.node} ${b.by}`)),
  };
}

/** The typed names, and any other that was resolved inside the user's pod. */
export function tracedNames({ request, lookups }: Report): string[] {
  return unique([...request.names, ...lookups.map(({ name }) => name)]);
}

export function lookupTitle({ by, tool, node }: Lookup): string {
  return by === "pod" ? `Inside the pod${tool ? `, with ${tool}` : ""}` : `${by} on ${node}`;
}

export function lookupResult({ state, addresses, reason }: Lookup): string {
  if (state === "pass") return addresses.join(", ");
  return `${state === "fail" ? "Fails." : "Not tested."} ${reason ?? ""}`.trim();
}
