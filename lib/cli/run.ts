import type { Report } from "@/lib/model/report";
import { originOf, withRuntime, type Flags } from "./options";
import { ProgressPrinter } from "./progress";
import { renderReport } from "./render-report";
import { requestOf, type RunFlags } from "./run-request";
import { stopRequested } from "./signals";
import { coloursFor, print } from "./terminal";

export const COULD_NOT_RUN = 2;
const EXIT_CODES = { healthy: 0, degraded: 1, broken: 1, inconclusive: 3 };

function exitCodeOf({ status, verdict }: Report): number {
  return status === "failed" || !verdict ? COULD_NOT_RUN : EXIT_CODES[verdict];
}

export async function run(flags: Flags, own: RunFlags): Promise<number> {
  const request = await requestOf(flags, own);
  const stop = stopRequested();
  const origin = originOf(flags);
  return withRuntime(flags, async (runtime) => {
    const started = await Promise.race([runtime.runner.start(request), stop]);
    if (typeof started === "string") return COULD_NOT_RUN;
    stop.then(() => runtime.runner.cancel(started.id)).catch(() => {});

    const progress = new ProgressPrinter(process.stderr);
    const follow = async (): Promise<void> => {
      for await (const report of runtime.reports.follow(started.id)) progress.show(report);
    };
    const [report] = await Promise.all([started.finished, follow()]);

    const url = `${origin}/r/${report.id}`;
    const width = process.stdout.columns || 120;
    await print(
      own.json
        ? `${JSON.stringify(report, null, 2)}\n`
        : renderReport(report, url, coloursFor(process.stdout), width),
    );
    return exitCodeOf(report);
  });
}
