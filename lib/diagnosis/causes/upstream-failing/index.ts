import type { Cause } from "../../cause";
import { deniesRealNames } from "./denied";
import { rootZone } from "./root-zone";
import { stubZones } from "./stub-zones";

export const upstreamFailing: Cause = {
  id: "upstream-failing",
  find(facts) {
    const root = rootZone(facts);
    return [...root, ...deniesRealNames(facts), ...stubZones(facts, root[0]?.explains ?? [])];
  },
};
