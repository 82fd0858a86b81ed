import type { ReactNode } from "react";
import { groupEvents } from "@/lib/diagnosis/digest";
import type { Snapshot } from "@/lib/model/snapshot";
import { listOf } from "@/lib/model/words";
import { State } from "../ui/state";
import { Table } from "../ui/table";
import { Ago } from "../ui/time";

export function EventsPanel({ snapshot }: { snapshot: Snapshot }): ReactNode {
  const { events, takenAt } = snapshot;
  return (
    <Table
      label="Events"
      rows={groupEvents(events, snapshot)}
      empty="No event about DNS. The API server keeps them for about an hour."
      refersTo={({ ids }) => ids.map((id) => ({ kind: "event", id }))}
      columns={[
        {
          title: "Reason",
          render: ({ reason, harmless }) =>
            harmless ? reason : <State tone="partial">{reason}</State>,
        },
        {
          title: "Message",
          render: ({ text, meaning, sources }) => (
            <>
              <p className="wrap-anywhere">{text}</p>
              <p className="text-xs text-muted">
                On {listOf(sources, 2)}. {meaning}
              </p>
            </>
          ),
        },
        { title: "Times", render: ({ count }) => count },
        { title: "Last", render: ({ at }) => <Ago time={at} now={takenAt} /> },
      ]}
    />
  );
}
