import type { ReactNode } from "react";
import { Examples } from "../examples/examples";
import { Icon } from "../shell/wordmark";
import { ErrorNote } from "../ui/loaded";

export function NotConnected({ error }: { error: Error }): ReactNode {
  return (
    <div className="mx-auto max-w-3xl space-y-6 sm:pt-10">
      <div className="space-y-3">
        <Icon size={40} />
        <h1 className="text-xl font-semibold tracking-tight">No cluster is connected</h1>
        <p className="text-muted">
          With one, dnstriage tests DNS from your nodes, shows where it breaks, and names the cause.
          This page tries again by itself.
        </p>
      </div>
      <ErrorNote error={error} />
      <Examples />
    </div>
  );
}
