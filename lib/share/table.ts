import type { Column } from "@/lib/matrix/columns";
import type { Row } from "@/lib/matrix/matrix";
import { SYMBOL, type Square } from "@/lib/matrix/square";

export function squareText({ state, label }: Pick<Square, "state" | "label">): string {
  return `${SYMBOL[state]} ${label}`;
}

/** What stands in a text table where the row meets the column. */
export function textAt({ node, squares }: Row, column: Column): string {
  const square = squares.get(column.id);
  if (square) return squareText(square);
  return node.tested ? "" : "– not tested";
}
