import type { Cause } from "../../cause";
import { withoutClusterDns } from "./own-resolver";
import { badSuffixes } from "./suffixes";
import { muslFails } from "./musl";

export const searchPath: Cause = {
  id: "search-path",
  effectOf: ["upstream-failing", "dns-overloaded"],
  find: (facts) => [...badSuffixes(facts), ...muslFails(facts), ...withoutClusterDns(facts)],
};
