import { diffLines } from "diff";
import { isListed } from "@/lib/matrix/columns";
import { listedTests, placeOf } from "@/lib/matrix/matrix";
import { squareOf, type Square } from "@/lib/matrix/square";
import { byName, defined, groupBy, unique } from "@/lib/model/lists";
import { qualified } from "@/lib/model/pods";
import type { Report, RunSummary } from "@/lib/model/report";
import type { Snapshot } from "@/lib/model/snapshot";
import { labelList } from "@/lib/model/words";

type Side = Pick<Square, "state" | "label">;

export interface Comparison {
  before: RunSummary;
  after: RunSummary;
  /** False when the reports share no node, as with two clusters. Whole columns are then compared. */
  sameNodes: boolean;
  findings: { change: "gone" | "new" | "both"; cause: string; title: string }[];
  tests: { change: "fixed" | "broken" | "changed"; place: string; before?: Side; after?: Side }[];
  unchangedTests: number;
  objects: { what: string; removed: string[]; added: string[] }[];
  files: { key: string; lines: { change: "removed" | "added" | "same"; text: string }[] }[];
}

/** By where a test stands, and not by cell id: a DNS pod that was replaced has another address. */
function squaresOf({ cells }: Report, sameNodes: boolean): Map<string, Side> {
  const drawn = cells.filter(
    (cell) => !isListed(cell) && (sameNodes || cell.target.kind !== "peer"),
  );
  const places = groupBy(drawn, (cell) => {
    const { section, title } = placeOf(cell);
    if (sameNodes) return `${cell.node} · ${section} · ${title}`;
    const anonymous = { "dns-pod": "DNS pods", upstream: "upstreams" }[cell.target.kind as string];
    return `${section} · ${anonymous ?? title}`;
  });
  const squares = [
    ...[...places].map(([place, group]) => ({ place, square: squareOf(group) })),
    ...listedTests(cells).map(({ title, name, square }) => ({
      place: `${title} · ${name}`,
      square,
    })),
  ];
  return new Map(squares.map(({ place, square: { state, label } }) => [place, { state, label }]));
}

function changeOf(
  before: Side | undefined,
  after: Side | undefined,
): Comparison["tests"][number]["change"] | undefined {
  const fails = (side: Side | undefined): boolean =>
    side?.state === "fail" || side?.state === "partial";
  if (fails(before) && after?.state === "pass") return "fixed";
  if (before?.state === "pass" && fails(after)) return "broken";
  // A failure that is no longer tested is not fixed.
  return (fails(before) || fails(after)) && before?.state !== after?.state ? "changed" : undefined;
}

const OBJECTS: Record<string, (snapshot: Snapshot) => string[]> = {
  Kubernetes: ({ version }) => defined([version]),
  "DNS images": ({ dns }) =>
    dns.pods.flatMap(({ containers }) => containers.map(({ image }) => image)),
  "DNS pods": ({ dns }) =>
    dns.pods.map(
      ({ name, node, ready }) =>
        `${name} on ${node ?? "no node"}, ${ready ? "Ready" : "not Ready"}`,
    ),
  Endpoints: ({ dns }) =>
    dns.slices.flatMap(({ endpoints }) =>
      endpoints.filter(({ ready }) => ready).map(({ address }) => address),
    ),
  Service: ({ dns: { service } }) =>
    service
      ? [
          `${qualified(service)} at ${service.addresses.join(", ")}`,
          `selects ${labelList(service.selector).join(",")}`,
          ...service.ports.map(
            ({ protocol, port, targetPort }) => `${protocol} ${port} to ${targetPort}`,
          ),
        ]
      : [],
  "Node cache": ({ nodeCache }) =>
    nodeCache?.pods.flatMap(({ containers }) => containers.map(({ image }) => image)) ?? [],
  CNI: ({ network }) => defined([network.cni]),
  NetworkPolicies: ({ policies }) => policies.map(qualified),
  Kernels: ({ nodes }) => nodes.map(({ kernelVersion }) => kernelVersion),
};

function without(items: string[], others: string[]): string[] {
  return unique(items).filter((item) => !others.includes(item));
}

function filesOf(before: Snapshot, after: Snapshot): Comparison["files"] {
  const textOf = ({ dns }: Snapshot, key: string): string =>
    `${dns.config.files.find((file) => file.key === key)?.text.trimEnd() ?? ""}\n`;
  return unique([before, after].flatMap(({ dns }) => dns.config.files.map(({ key }) => key)))
    .filter((key) => textOf(before, key) !== textOf(after, key))
    .map((key) => ({
      key,
      lines: diffLines(textOf(before, key), textOf(after, key)).flatMap(
        ({ added, removed, value }) => {
          const change = added
            ? ("added" as const)
            : removed
              ? ("removed" as const)
              : ("same" as const);
          return value
            .replace(/\n$/, "")
            .split("\n")
            .map((text) => ({ change, text }));
        },
      ),
    }));
}

function summaryOf({ id, status, verdict, summary, context, startedAt }: Report): RunSummary {
  return { id, status, verdict, summary, context, startedAt };
}

export function compare(before: Report, after: Report): Comparison {
  const sameNodes = before.nodes.some(({ name }) => after.nodes.some((node) => node.name === name));
  const [was, is] = [squaresOf(before, sameNodes), squaresOf(after, sameNodes)];
  const places = unique([...was.keys(), ...is.keys()]).sort(byName);
  const tests = places.flatMap((place) => {
    const change = changeOf(was.get(place), is.get(place));
    return change ? [{ change, place, before: was.get(place), after: is.get(place) }] : [];
  });

  const faultsOf = ({ findings }: Report): Report["findings"] =>
    findings.filter(({ severity }) => severity !== "info");
  const has = (report: Report, cause: string): boolean =>
    faultsOf(report).some((finding) => finding.cause === cause);

  return {
    before: summaryOf(before),
    after: summaryOf(after),
    sameNodes,
    findings: [
      ...faultsOf(after).map(({ cause, title }) => ({
        change: has(before, cause) ? ("both" as const) : ("new" as const),
        cause,
        title,
      })),
      ...faultsOf(before)
        .filter(({ cause }) => !has(after, cause))
        .map(({ cause, title }) => ({ change: "gone" as const, cause, title })),
    ],
    tests,
    unchangedTests: places.filter(
      (place) => was.has(place) && was.get(place)?.state === is.get(place)?.state,
    ).length,
    objects: Object.entries(OBJECTS)
      .map(([what, list]) => ({
        what,
        removed: without(list(before.snapshot), list(after.snapshot)),
        added: without(list(after.snapshot), list(before.snapshot)),
      }))
      .filter(({ removed, added }) => removed.length + added.length > 0),
    files: filesOf(before.snapshot, after.snapshot),
  };
}
