import { useMutation } from "@tanstack/react-query";
import { RotateCw, Square } from "lucide-react";
import type { ReactNode } from "react";
import { needsFreshProbes, type Report } from "@/lib/model/report";
import { linkTo } from "../share/link-to";
import { ShareDialog } from "../share/share-dialog";
import { api, useMe, useStartRun } from "../shell/api";
import { Button, ButtonLink } from "../ui/button";
import { CopyButton } from "../ui/copy-button";
import { ErrorNote } from "../ui/loaded";

export function ReportActions({ report }: { report: Report }): ReactNode {
  const again = useStartRun();
  const cancel = useMutation({ mutationFn: () => api(`/api/runs/${report.id}/cancel`, "POST") });
  const me = useMe();
  const running = report.status === "running";
  const mayRun = me?.role !== "viewer" && !report.imported;
  const { previous } = report.request;

  return (
    <>
      <div className="flex flex-wrap gap-1.5">
        {previous && !running && (
          <ButtonLink look="quiet" href={`/compare?before=${previous}&after=${report.id}`}>
            Compare with the run before
          </ButtonLink>
        )}
        {mayRun && running && (
          <Button disabled={cancel.isPending || cancel.isSuccess} onClick={() => cancel.mutate()}>
            <Square aria-hidden />
            Cancel
          </Button>
        )}
        {mayRun && !running && (
          <Button
            disabled={again.isPending || again.isSuccess}
            onClick={() =>
              again.mutate({
                ...report.request,
                context: report.context,
                previous: report.id,
                fresh: needsFreshProbes(report.findings),
              })
            }
          >
            <RotateCw aria-hidden />
            Run again
          </Button>
        )}
        <CopyButton text={() => linkTo(report, me)}>Copy link</CopyButton>
        <ShareDialog report={report} />
      </div>
      <div className="w-full empty:hidden">
        <ErrorNote error={running ? cancel.error : again.error} />
      </div>
    </>
  );
}
