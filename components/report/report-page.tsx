"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import type { Report } from "@/lib/model/report";
import { secondsBetween, utc } from "@/lib/model/words";
import { Objects } from "../cluster/objects";
import { Findings, Notes } from "../findings/findings";
import { CellDetails } from "../matrix/cell-details";
import { ListedTests } from "../matrix/listed-tests";
import { MatrixPanel } from "../matrix/matrix-panel";
import { withContext } from "../shell/api";
import { ErrorNote } from "../ui/loaded";
import { FocusProvider } from "../ui/reference";
import { Section } from "../ui/section";
import { Steps } from "../ui/steps";
import { ReportActions } from "./report-actions";
import { useReport } from "./use-report";
import { VerdictCard } from "./verdict-card";

export function ReportPage({
  initial,
  publicOrigin,
}: {
  initial: Report;
  publicOrigin?: string;
}): ReactNode {
  const { data: report, error } = useReport(initial);
  const { context, startedAt, finishedAt, findings, manualSteps } = report;
  return (
    <FocusProvider>
      <div className="space-y-5">
        <div className="flex flex-wrap items-center justify-between gap-3">
          <p className="text-sm wrap-anywhere text-muted">
            <Link
              href={withContext("/", context)}
              prefetch={false}
              className="link font-medium text-ink"
            >
              {context}
            </Link>{" "}
            · <time dateTime={startedAt}>{utc(startedAt)}</time>
            {finishedAt && ` · took ${secondsBetween(startedAt, finishedAt).toFixed(1)} s`}
          </p>
          <ReportActions report={report} publicOrigin={publicOrigin} />
        </div>
        <ErrorNote error={error} />
        <VerdictCard report={report} />
        <Findings findings={findings} from={1} />
        {manualSteps.length > 0 && (
          <Section title="No probe pod may be created, so test by hand">
            <div className="card p-4 text-sm">
              <Steps steps={manualSteps} />
            </div>
          </Section>
        )}
        <MatrixPanel report={report} />
        <ListedTests cells={report.cells} />
        <Notes findings={findings} />
        <Section title="The cluster at the time of this run">
          <Objects snapshot={report.snapshot} results={report.nodes} />
        </Section>
        <CellDetails report={report} />
      </div>
    </FocusProvider>
  );
}
