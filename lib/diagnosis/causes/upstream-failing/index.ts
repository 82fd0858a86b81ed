import type { Cause } from "../../cause";
import { deniesRealNames } from "./denied";
import { rootZone } from "./root-zone";
import { stubZones } from "./stub-zones";
import { typedZones } from "./typed-zones";

export const upstreamFailing: Cause = {
  id: "upstream-failing",
  find(facts) {
    const root = rootZone(facts);
    const known = [...root, ...stubZones(facts, root[0]?.explains ?? [])];
    return [
      ...known,
      ...deniesRealNames(facts),
      ...typedZones(
        facts,
        known.flatMap(({ explains }) => explains ?? []),
      ),
    ];
  },
};
