import type { Cell } from "@/lib/model/cell";
import type { Finding } from "@/lib/model/finding";
import type { Facts } from "./facts";

/** A finding as its cause writes it. */
export interface Draft
  extends
    Pick<Finding, "severity" | "title" | "summary" | "evidence">,
    Partial<
      Pick<
        Finding,
        | "nodes"
        | "names"
        | "hop"
        | "confidence"
        | "confirm"
        | "fix"
        | "notRuledOut"
        | "restartWarning"
      >
    > {
  /** The failures that it accounts for. */
  explains?: Cell[];
}

export interface Cause {
  /** Public and stable. docs/causes.md has a section under each. */
  id: string;
  /** Causes that can bring this one about. It is folded under one that explains all of its failures. */
  effectOf?: string[];
  find(facts: Facts): Draft[];
}
