import { z } from "zod";
import { parseInput } from "@/lib/model/parse";
import { Format } from "@/lib/model/sharing";
import { EXPORTERS } from "@/lib/share/export";
import { exportedCopy } from "@/lib/share/expose";
import { originOf, readViewer, withRuntime, type Flags } from "./options";
import { readReportFile, storedReport } from "./report-source";
import { plain, print } from "./terminal";

const ExportFlags = z.object({
  format: Format,
  logs: z.boolean(),
  mask: z.boolean().default(false),
});

export function exportReport(flags: Flags, named: string | undefined): Promise<number> {
  const { format, logs, mask } = parseInput(ExportFlags, flags);
  return withRuntime(flags, async (runtime) => {
    const { report, url } = exportedCopy(
      await storedReport(runtime, named),
      { logs, masked: mask },
      originOf(flags),
    );
    const text = EXPORTERS[format].write(report, { url, viewer: readViewer });
    await print(format === "slack" || format === "markdown" ? `${plain(text).trimEnd()}\n` : text);
    return 0;
  });
}

export async function importReport(flags: Flags, file: string): Promise<number> {
  const json = await readReportFile(file);
  const id = await withRuntime(flags, ({ reports }) => reports.import(json));
  await print(`${originOf(flags)}/r/${id}\n`);
  return 0;
}
