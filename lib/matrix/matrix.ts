import { isFailing, isTyped, type Cell } from "@/lib/model/cell";
import { byName, groupBy } from "@/lib/model/lists";
import type { NodeResult, Report } from "@/lib/model/report";
import { columnOf, isListed, peerColumn, sortedColumns, type Column } from "./columns";
import { squareOf, type Square } from "./square";

/** The two views of the cluster, or the servers that were asked for one typed name. */
export type View = "paths" | "peers" | { name: string };

export interface Row {
  node: NodeResult;
  /** By column id. A node that was not meant to ask a column has none. */
  squares: Map<string, Square>;
  /** A row that could not be tested counts, since it may be the broken one. */
  troubled: boolean;
}

export interface Matrix {
  columns: Column[];
  rows: Row[];
}

function isIn(view: View, cell: Cell): boolean {
  if (isTyped(cell)) return typeof view === "object" && view.name === cell.question.subject;
  return view === (cell.target.kind === "peer" ? "peers" : "paths") && !isListed(cell);
}

export function placeOf(cell: Cell): Column {
  return cell.target.kind === "peer" ? peerColumn(cell.target.node ?? "") : columnOf(cell);
}

export function matrixOf({ nodes, cells }: Pick<Report, "nodes" | "cells">, view: View): Matrix {
  const shown = cells.filter((cell) => isIn(view, cell));
  const byNode = groupBy(shown, ({ node }) => node);
  const rows = nodes.map((node) => {
    const own = byNode.get(node.name) ?? [];
    const places = [...groupBy(own, (cell) => placeOf(cell).id)];
    return {
      node,
      squares: new Map(places.map(([id, group]) => [id, squareOf(group)])),
      troubled: own.some(isFailing) || (node.phase === "done" && !node.tested),
    };
  });
  return { columns: sortedColumns(shown.map(placeOf)), rows };
}

/** The cells that are drawn in the same place as this one. */
export function neighboursOf(cells: Cell[], cell: Cell): Cell[] {
  if (isListed(cell))
    return (
      listedTests(cells).find(({ square }) => square.cells.includes(cell))?.square.cells ?? [cell]
    );
  const { id } = placeOf(cell);
  return cells.filter(
    (other) => other.node === cell.node && !isListed(other) && placeOf(other).id === id,
  );
}

const LISTED_TITLES: Partial<Record<Cell["question"]["purpose"], string>> = {
  "outside-apex": "The outside name itself",
  alias: "ExternalName alias",
  "alias-target": "Its target",
  "newest-service": "Newest Service, at each replica",
  "forward-zone": "Forward zone",
};

/** The tests that are not about one node, one line each. */
export function listedTests(cells: Cell[]): { title: string; name: string; square: Square }[] {
  return [
    ...groupBy(
      cells.filter(isListed),
      ({ question }) => `${question.purpose.split("-")[0]} ${question.subject} ${question.purpose}`,
    ),
  ]
    .sort(([a], [b]) => byName(a, b))
    .map(([, group]) => ({
      title: LISTED_TITLES[group[0].question.purpose] ?? "",
      name: group[0].question.name,
      square: squareOf(group),
    }));
}
