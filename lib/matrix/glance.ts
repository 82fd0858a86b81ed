import { groupBy } from "@/lib/model/lists";
import { matrixOf, type Drawn } from "./matrix";
import { worstOf, type SquareState } from "./square";

/** With more, a section's replicas are drawn as one column. */
const MAX_COLUMNS = 8;

/** The matrix for a chat message or a picture: few columns, and equal rows as one, failing ones first. */
export interface Glance {
  columns: string[];
  rows: { nodes: string[]; states: (SquareState | undefined)[] }[];
}

export function glanceAt(report: Drawn): Glance {
  const { columns, rows } = matrixOf(report, "paths");
  const named = (each: boolean) =>
    groupBy(columns, ({ id, section, title }) => {
      if (section !== "Cluster names") return section === "Upstream" ? "upstream" : "outside";
      if (id === "nameserver") return "as pods";
      return each || !title.startsWith("DNS on ") ? title : "DNS pods";
    });
  const detailed = named(true);
  const fits =
    detailed.size <= MAX_COLUMNS && [...detailed.keys()].every(({ length }) => length < 20);
  const groups = fits ? detailed : named(false);
  const lines = rows
    .toSorted((a, b) => Number(b.troubled) - Number(a.troubled))
    .map(({ node, squares }) => ({
      node: node.name,
      states: [...groups.values()].map((own) =>
        squares.size === 0
          ? "untested"
          : worstOf(own.flatMap(({ id }) => squares.get(id)?.state ?? [])),
      ),
    }));
  return {
    columns: [...groups.keys()],
    rows: [...groupBy(lines, ({ states }) => states.join()).values()].map((same) => ({
      nodes: same.map(({ node }) => node),
      states: same[0].states,
    })),
  };
}
