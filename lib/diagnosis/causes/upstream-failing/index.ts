import type { Cause } from "../../cause";
import { rootZone } from "./root-zone";
import { stubZones } from "./stub-zones";

export const upstreamFailing: Cause = {
  id: "upstream-failing",
  find(facts) {
    const root = rootZone(facts);
    return [...root, ...stubZones(facts, root[0]?.explains ?? [])];
  },
};
