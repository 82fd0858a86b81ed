import type { ReactNode } from "react";
import { whyNotTestable } from "@/lib/model/nodes";
import { outsideNameOf, type Settings } from "@/lib/model/settings";
import type { Node, Snapshot } from "@/lib/model/snapshot";
import { count, listOf } from "@/lib/model/words";
import { forwardingNodes, needsHostResolver, type Choice } from "@/lib/plan/choose-nodes";

interface Props {
  snapshot: Snapshot;
  settings: Settings;
  choice: Choice;
}

function names(nodes: Node[]): string {
  return listOf(nodes.map(({ name }) => name));
}

/** What pressing Run will create, and where. */
export function RunPreview({ snapshot, settings, choice: { nodes, leftOut } }: Props): ReactNode {
  const testable = nodes.filter((node) => !whyNotTestable(node));
  const skipped = nodes.filter(whyNotTestable);
  const second = needsHostResolver(snapshot, outsideNameOf(settings))
    ? forwardingNodes(snapshot, nodes)
    : [];
  return (
    <p className="text-xs leading-relaxed wrap-anywhere text-muted">
      {testable.length > 0 && (
        <>
          Creates up to{" "}
          <strong className="font-medium text-ink">
            {count(testable.length + second.length, "pod")}
          </strong>{" "}
          in namespace <strong className="font-medium text-ink">{settings.namespace}</strong>, from{" "}
          {settings.probeImage}: one on {names(testable)}
          {second.length > 0 && `, and a second on ${listOf(second)} to learn the upstreams`}. They
          are unprivileged, and are deleted after 3 idle minutes.
        </>
      )}
      {skipped.length > 0 && ` No probe can run on ${names(skipped)}.`}
      {leftOut > 0 && ` This sample leaves ${count(leftOut, "node")} out.`}
    </p>
  );
}
