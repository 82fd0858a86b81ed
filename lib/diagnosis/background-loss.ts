import { isFailing, type Cell } from "@/lib/model/cell";
import { groupBy, sum } from "@/lib/model/lists";
import type { Report } from "@/lib/model/report";
import { healthOf, interval, isPathCell, isSilent } from "./health";

/** Stray losses on this many nodes show that the network has a background. */
const SPREAD = 5;
const BACKGROUND_RATE = 0.01;
/** Under such a background this many failures in one second round are no longer chance. */
const BEYOND_CHANCE = 5;

/** The keys whose second rounds, taken together, lost more than the background. */
function aboveBackground(cells: Cell[], keyOf: (cell: Cell) => unknown): Set<unknown> {
  const above = [...groupBy(cells, keyOf)].filter(([, own]) => {
    const [low] = interval(
      sum(own, ({ resample }) => resample?.failed ?? 0),
      sum(own, ({ resample }) => resample?.sent ?? 0),
    );
    return low > BACKGROUND_RATE;
  });
  return new Set(above.map(([key]) => key));
}

/**
 * Among hundreds of cells that are sampled again, some lose two packets by chance. Such a cell is marked,
 * and counts as sound, unless its node or its replica loses more than the rest.
 */
export function withBackgroundLoss(report: Report): Report {
  const again = report.cells.filter(
    (cell) => cell.resample && isPathCell(cell) && cell.state !== "fail",
  );
  const stray = again.filter((cell) => cell.target.kind === "dns-pod" && isFailing(cell));
  if (new Set(stray.map(({ node }) => node)).size < SPREAD) return report;

  const nodes = aboveBackground(again, ({ node }) => node);
  const servers = aboveBackground(
    again.filter(({ node }) => !nodes.has(node)),
    ({ target }) => target.address,
  );
  const byChance = new Set(
    again.filter(
      (cell) =>
        healthOf(cell) === "lossy" &&
        isSilent(cell) &&
        (cell.resample?.failed ?? 0) < BEYOND_CHANCE &&
        !nodes.has(cell.node) &&
        !servers.has(cell.target.address),
    ),
  );
  return {
    ...report,
    cells: report.cells.map((cell) => (byChance.has(cell) ? { ...cell, byChance: true } : cell)),
  };
}
