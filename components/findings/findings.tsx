import type { ReactNode } from "react";
import type { Finding } from "@/lib/model/finding";
import { Section } from "../ui/section";
import { Badge, StateIcon } from "../ui/state";
import { CauseLink } from "./cause-link";
import { EvidenceList } from "./evidence-list";
import { FindingDetails } from "./finding-details";

/** Warnings and critical findings, from index `from` on. */
export function Findings({
  findings,
  from = 0,
}: {
  findings: Finding[];
  from?: number;
}): ReactNode {
  return findings.map(
    (finding, index) =>
      index >= from &&
      finding.severity !== "info" && (
        <article key={index} className="card space-y-2 p-4 sm:p-5">
          <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
            {finding.severity === "critical" ? (
              <Badge tone="fail">Critical</Badge>
            ) : (
              <Badge tone="partial">Warning</Badge>
            )}
            <h2 className="text-lg font-semibold tracking-tight wrap-anywhere">{finding.title}</h2>
          </div>
          <FindingDetails finding={finding} index={index} />
        </article>
      ),
  );
}

/** What is worth knowing, and is no fault. */
export function Notes({ findings }: { findings: Finding[] }): ReactNode {
  const notes = findings.filter(({ severity }) => severity === "info");
  if (notes.length === 0) return null;
  return (
    <Section title="Notes">
      <ul className="card divide-y text-sm">
        {notes.map(({ cause, title, summary, evidence }) => (
          <li key={title} className="flex gap-2.5 px-4 py-3">
            <StateIcon tone="info" className="mt-[3px] size-3.5" />
            <div className="min-w-0 space-y-2 text-muted">
              <p>
                <span className="font-medium text-ink">{title}.</span> {summary}{" "}
                <CauseLink cause={cause} />
              </p>
              <EvidenceList evidence={evidence} />
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
