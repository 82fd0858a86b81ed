import { useMutation, useQuery } from "@tanstack/react-query";
import { Link2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Me } from "@/lib/model/access";
import type { Exposure, ShareLink } from "@/lib/model/sharing";
import { api } from "../shell/api";
import { Button } from "../ui/button";
import { ErrorNote } from "../ui/loaded";
import { Section } from "../ui/section";
import { Moment } from "../ui/time";
import { LinkField } from "./link-field";

const HOURS = { 1: "1 hour", 24: "1 day", 168: "7 days", 720: "30 days" };

export function ShareLinks({
  runId,
  exposure,
  me,
}: {
  runId: string;
  exposure: Exposure;
  me: Me;
}): ReactNode {
  const path = `/api/runs/${runId}/shares`;
  const [hours, setHours] = useState(168);
  const list = useQuery({
    queryKey: ["shares", runId],
    queryFn: () => api<{ shares: ShareLink[] }>(path),
  });
  const create = useMutation({
    mutationFn: () =>
      api<ShareLink & { url: string }>(path, "POST", {
        ...exposure,
        expiresInSeconds: hours * 3600,
        view: location.search,
      }),
    onSuccess: () => list.refetch(),
  });
  const revoke = useMutation({
    mutationFn: (id: string) => api(`/api/shares/${id}`, "DELETE"),
    onSuccess: () => list.refetch(),
  });
  const shares = list.data?.shares ?? [];
  const isOperator = me.role === "operator";

  return (
    <Section title="A link that needs no account">
      {me.shareLinks && isOperator ? (
        <div className="flex flex-wrap items-center gap-3">
          <Button disabled={create.isPending} onClick={() => create.mutate()}>
            <Link2 aria-hidden />
            Create a link
          </Button>
          <label className="flex items-center gap-2 text-sm text-muted">
            Expires after
            <select
              className="field text-ink"
              value={hours}
              onChange={({ target }) => setHours(Number(target.value))}
            >
              {Object.entries(HOURS).map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </select>
          </label>
        </div>
      ) : (
        <p className="text-sm text-muted">
          {me.shareLinks
            ? "An operator can create one."
            : "These are turned off. An administrator can allow them."}
        </p>
      )}
      <ErrorNote error={create.error ?? revoke.error ?? list.error} />
      {shares.length > 0 && (
        <ul className="divide-y rounded-md border text-sm">
          {shares.map(({ id, expiresAt, masked, logs, createdBy }) => (
            <li key={id} className="space-y-1.5 px-3 py-2">
              {create.data?.id === id && (
                <LinkField label="The new share link" url={create.data.url} />
              )}
              <div className="flex items-center justify-between gap-2 text-muted">
                <span className="wrap-anywhere">
                  Until <Moment time={expiresAt} />
                  {masked && " · masked"}
                  {logs && " · with logs"}
                  {createdBy && ` · by ${createdBy}`}
                </span>
                {isOperator && (
                  <Button look="quiet" className="-mr-2" onClick={() => revoke.mutate(id)}>
                    Revoke
                  </Button>
                )}
              </div>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
