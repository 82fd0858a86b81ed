import { totalsOf } from "@/lib/diagnosis/watched";
import { sum } from "@/lib/model/lists";
import { progressOf, type Report } from "@/lib/model/report";
import type { Timeline } from "@/lib/model/timeline";
import { count, duration } from "@/lib/model/words";

/** Progress on standard error: one line that is redrawn on a terminal, or a line for each node's step. */
export class ProgressPrinter {
  private readonly phases = new Map<string, string>();
  private announced = false;
  private outages?: number;

  constructor(private readonly out: NodeJS.WriteStream) {}

  show(report: Report): void {
    if (!this.announced) this.announce(report);
    const { nodes } = progressOf(report);
    if (report.timeline && report.status === "running") return this.showWatch(report.timeline);
    if (this.out.isTTY) {
      const up = nodes.filter(({ phase }) => phase !== "starting").length;
      const tests = `${sum(nodes, ({ done }) => done)} of ${sum(nodes, ({ total }) => total)} tests done`;
      this.out.write(
        `\r\x1b[K${report.status === "running" ? `${up} of ${nodes.length} probes settled, ${tests}` : ""}`,
      );
      return;
    }
    for (const { name, phase, tested } of report.nodes) {
      const step = phase === "done" && !tested ? "not tested" : phase;
      if (phase !== "starting" && this.phases.get(name) !== step)
        this.out.write(`${name}: ${step}\n`);
      this.phases.set(name, step);
    }
  }

  private showWatch(timeline: Timeline): void {
    const { sent, failed } = totalsOf(timeline);
    const line = `Watching: ${duration(timeline.seconds)}, ${failed} of ${count(sent, "lookup")} failed`;
    if (this.out.isTTY) this.out.write(`\r\x1b[K${line}`);
    else if (timeline.outages.length !== this.outages) this.out.write(`${line}\n`);
    this.outages = timeline.outages.length;
  }

  private announce({ nodes, setup, context }: Report): void {
    this.announced = true;
    const probes = count(nodes.filter(({ testable }) => testable).length, "node");
    this.out.write(
      `Starting probe pods on ${probes}, in namespace ${setup.namespace} of ${context}.\n`,
    );
  }
}
