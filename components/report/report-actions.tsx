import { useMutation } from "@tanstack/react-query";
import { RotateCw, Square } from "lucide-react";
import type { ReactNode } from "react";
import { needsFreshProbes, type Report } from "@/lib/model/report";
import { toMarkdown } from "@/lib/share/markdown";
import { api, useStartRun } from "../shell/api";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy-button";
import { ErrorNote } from "../ui/loaded";

export function ReportActions({
  report,
  publicOrigin,
}: {
  report: Report;
  publicOrigin?: string;
}): ReactNode {
  const again = useStartRun();
  const cancel = useMutation({ mutationFn: () => api(`/api/runs/${report.id}/cancel`, "POST") });
  const link = (): string => `${publicOrigin ?? location.origin}/r/${report.id}`;
  const running = report.status === "running";

  return (
    <>
      <div className="flex flex-wrap gap-1.5">
        {running ? (
          <Button disabled={cancel.isPending || cancel.isSuccess} onClick={() => cancel.mutate()}>
            <Square aria-hidden />
            Cancel
          </Button>
        ) : (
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
        <CopyButton text={() => toMarkdown(report, link())}>
          <span>
            <span className="max-sm:sr-only">Copy as </span>Markdown
          </span>
        </CopyButton>
        <CopyButton look="primary" text={() => link() + location.search}>
          Copy link
        </CopyButton>
      </div>
      <div className="w-full empty:hidden">
        <ErrorNote error={running ? cancel.error : again.error} />
      </div>
    </>
  );
}
