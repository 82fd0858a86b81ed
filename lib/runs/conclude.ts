import { diagnose } from "@/lib/diagnosis/diagnose";
import { withoutProbeOnlyFailures } from "@/lib/diagnosis/stand-in";
import { verdictOf } from "@/lib/diagnosis/verdict";
import { byName } from "@/lib/model/lists";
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
  const ended = withoutProbeOnlyFailures({
    ...running,
    status,
    finishedAt,
    nodes: running.nodes.map((node) =>
      node.phase === "done" ? node : { ...node, phase: "done", tested: false, reason },
    ),
    cells: running.cells
      .map((cell) => (cell.pending ? { ...cell, pending: undefined, reason } : cell))
      .sort((a, b) => byName(a.id, b.id)),
  });
  const findings = diagnose(ended);
  return { ...ended, findings, ...verdictOf({ ...ended, findings }) };
}
