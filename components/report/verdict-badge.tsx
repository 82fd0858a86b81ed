import type { ReactNode } from "react";
import { VERDICT_STATES } from "@/lib/matrix/square";
import type { Verdict } from "@/lib/model/report";
import { capitalised } from "@/lib/model/words";
import { Badge } from "../ui/state";

export function VerdictBadge({ verdict }: { verdict: Verdict | null }): ReactNode {
  return (
    <Badge tone={verdict ? VERDICT_STATES[verdict] : "pending"}>
      {capitalised(verdict ?? "running")}
    </Badge>
  );
}
