import { groupBy } from "@/lib/model/lists";
import type { Row } from "./matrix";

/** With more rows than this, equal ones are shown as one. */
export const MAX_UNFOLDED = 20;

/** Rows are equal when the same tests pass and fail in them, and fail the same way. Times may differ. */
function shapeOf({ node, squares }: Row): string {
  const states = [...squares].map(
    ([id, square]) => `${id} ${square.state} ${square.state === "fail" ? square.label : ""}`,
  );
  return [
    node.phase,
    node.tested,
    node.probe?.via,
    node.reason?.replaceAll(node.name, ""),
    ...states.sort(),
  ].join();
}

/** Sets of equal rows, those in trouble first. `apart` tells rows apart that must not be folded together. */
export function foldRows(rows: Row[], apart: (row: Row) => unknown = () => ""): [Row, ...Row[]][] {
  if (rows.length <= MAX_UNFOLDED) return rows.map((row) => [row]);
  return [...groupBy(rows, (row) => `${apart(row)} ${shapeOf(row)}`).values()].sort(
    ([a], [b]) => Number(b.troubled) - Number(a.troubled),
  );
}

/** For a text table: one row for each set, named for them all. */
export function foldedForText(rows: Row[]): Row[] {
  return foldRows(rows).map(([row, ...others]) =>
    others.length === 0
      ? row
      : { ...row, node: { ...row.node, name: `${row.node.name} +${others.length}` } },
  );
}
