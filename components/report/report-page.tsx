"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { qualified } from "@/lib/model/pods";
import type { Report } from "@/lib/model/report";
import { duration, secondsBetween, utc } from "@/lib/model/words";
import { Objects } from "../cluster/objects";
import { Findings, Notes } from "../findings/findings";
import { CellDetails } from "../matrix/cell-details";
import { ListedTests } from "../matrix/listed-tests";
import { MatrixPanel } from "../matrix/matrix-panel";
import { withContext } from "../shell/api";
import { TimelinePanel } from "../timeline/timeline-panel";
import { Traces } from "../trace/trace-card";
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
            {report.subject && `· as ${qualified(report.subject)} `}·{" "}
            <time dateTime={startedAt}>{utc(startedAt)}</time>
            {finishedAt &&
              ` · took ${report.timeline ? duration(secondsBetween(startedAt, finishedAt)) : `${secondsBetween(startedAt, finishedAt).toFixed(1)} s`}`}
            {finishedAt && report.request.previous && (
              <>
                {" · "}
                <Link
                  href={`/compare?before=${report.request.previous}&after=${report.id}`}
                  prefetch={false}
                  className="link"
                >
                  Compare with the run before
                </Link>
              </>
            )}
          </p>
          <ReportActions report={report} publicOrigin={publicOrigin} />
        </div>
        <ErrorNote error={error} />
        <VerdictCard report={report} />
        <Findings findings={findings} from={report.status === "running" ? 0 : 1} />
        <TimelinePanel report={report} />
        {report.timeline && (
          <p className="border-t pt-5 text-sm text-muted">
            What follows is from the start of the watch.
          </p>
        )}
        <Traces report={report} />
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
