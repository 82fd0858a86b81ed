"use client";

import type { ReactNode } from "react";
import type { Condensed } from "@/lib/share/condense";
import { ShareDialog } from "../share/share-dialog";
import { ErrorNote } from "../ui/loaded";
import { ReportActions } from "./report-actions";
import { ReportView } from "./report-view";
import { useReport } from "./use-report";

export function ReportPage({ initial }: { initial: Condensed }): ReactNode {
  const { report, error } = useReport(initial, `/api/runs/${initial.id}`);
  return (
    <ReportView
      report={report}
      actions={<ReportActions report={report} />}
      cellActions={<ShareDialog report={report} />}
    >
      <ErrorNote error={error} />
    </ReportView>
  );
}
