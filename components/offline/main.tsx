import { NuqsAdapter } from "nuqs/adapters/react";
import { createRoot } from "react-dom/client";
import type { Report } from "@/lib/model/report";
import { titleOf } from "@/lib/share/title";
import { WholeReport } from "../report/whole-report";
import { Frame } from "../shell/frame";

const report = JSON.parse(document.getElementById("report")?.textContent ?? "") as Report;

createRoot(document.getElementById("page") as HTMLElement).render(
  <NuqsAdapter>
    <title>{titleOf(report)}</title>
    <Frame bar={<p className="text-sm text-muted">A saved report</p>}>
      <WholeReport report={report} />
    </Frame>
  </NuqsAdapter>,
);
