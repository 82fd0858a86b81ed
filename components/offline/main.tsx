import { NuqsAdapter } from "nuqs/adapters/react";
import { useMemo, type ReactNode } from "react";
import { createRoot } from "react-dom/client";
import type { Report } from "@/lib/model/report";
import { condense } from "@/lib/share/condense";
import { titleOf } from "@/lib/share/title";
import { ReportView } from "../report/report-view";
import { useFocus } from "../report/use-focus";
import { Frame } from "../shell/frame";

const report = JSON.parse(document.getElementById("report")?.textContent ?? "") as Report;

function Saved(): ReactNode {
  const focus = useFocus();
  return <ReportView report={useMemo(() => condense(report, focus), [focus])} />;
}

createRoot(document.getElementById("page") as HTMLElement).render(
  <NuqsAdapter>
    <title>{titleOf(report)}</title>
    <Frame bar={<p className="text-sm text-muted">A saved report</p>}>
      <Saved />
    </Frame>
  </NuqsAdapter>,
);
