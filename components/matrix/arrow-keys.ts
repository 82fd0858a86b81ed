import type { KeyboardEvent } from "react";

const STEPS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** Arrow keys go from a square to the next one in that direction, past headings and gaps. */
export function moveFocus(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  const from = (event.target as HTMLElement).closest("td");
  const rows = from?.closest("table")?.rows;
  if (!step || !from || !rows || event.altKey || event.metaKey) return;
  let [row, column] = [from.closest("tr")?.rowIndex ?? 0, from.cellIndex];
  for (;;) {
    [row, column] = [row + step[0], column + step[1]];
    const cell = rows[row]?.cells[column];
    if (!rows[row] || (!cell && step[1] !== 0)) return;
    const square = cell?.querySelector<HTMLElement>("td > button");
    if (!square) continue;
    event.preventDefault();
    return square.focus();
  }
}
