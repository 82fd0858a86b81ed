import { useDeferredValue } from "react";

/** More than a scrolling box shows at once. */
const FIRST_ROWS = 20;

/** How many rows of a long list to draw. Those out of sight follow once the page can be used. */
export function useRowLimit(): number {
  return useDeferredValue(Infinity, FIRST_ROWS);
}
