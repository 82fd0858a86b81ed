import { withBackgroundLoss } from "@/lib/diagnosis/background-loss";
import { diagnose } from "@/lib/diagnosis/diagnose";
import { Facts } from "@/lib/diagnosis/facts";
import { withoutProbeOnlyFailures } from "@/lib/diagnosis/stand-in";
import { verdictOf } from "@/lib/diagnosis/verdict";
import type { Report, Status } from "@/lib/model/report";

type Ending = Exclude<Status, "running">;

export const UNFINISHED: Record<Ending, string> = {
  complete: "The run reached its time limit.",
  cancelled: "The run was cancelled.",
  interrupted: "The process that ran the tests stopped.",
  failed: "The run failed.",
};

/** Turns a running report into its final form, with whatever was gathered. */
export function conclude(running: Report, status: Ending, finishedAt: string): Report {
  const reason = UNFINISHED[status];
  const gathered = withoutProbeOnlyFailures({
    ...running,
    status,
    finishedAt,
    nodes: running.nodes.map((node) =>
      node.phase === "done" ? node : { ...node, phase: "done", tested: false, reason },
    ),
    cells: running.cells
      .map((cell) => (cell.pending ? { ...cell, pending: undefined, reason } : cell))
      // Any fixed order will do. It keeps findings from depending on which reply came first.
      .sort((a, b) => (a.id < b.id ? -1 : 1)),
  });
  const ended = withBackgroundLoss(gathered);
  const facts = new Facts(ended);
  const findings = diagnose(ended, facts);
  return { ...ended, findings, ...verdictOf({ ...ended, findings }, facts) };
}
