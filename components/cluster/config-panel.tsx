import type { ReactNode } from "react";
import { configId } from "@/lib/diagnosis/evidence";
import type { ConfigFile, Snapshot } from "@/lib/model/snapshot";
import { Focusable } from "../ui/reference";
import { Callout } from "../ui/state";
import { Ago } from "../ui/time";

function File({
  file,
  now,
  remark,
}: {
  file: ConfigFile;
  now: string;
  remark?: string;
}): ReactNode {
  return (
    <Focusable as="div" refs={[{ kind: "config", id: configId(file) }]} className="space-y-2 p-4">
      <p className="text-sm text-muted">
        <span className="font-medium text-ink">{file.key}</span>,{" "}
        {file.role === "import" && "imported "}from ConfigMap {file.namespace}/{file.configMap}
        {file.changedAt && (
          <>
            , written <Ago time={file.changedAt} now={now} />
          </>
        )}
        . {remark}
      </p>
      {file.syntaxError && (
        <Callout tone="partial">The braces do not match: {file.syntaxError}.</Callout>
      )}
      <pre
        tabIndex={0}
        className="overflow-x-auto rounded-md bg-well py-2 font-mono text-xs leading-5"
      >
        {file.text
          .trimEnd()
          .split("\n")
          .map((line, index) => (
            <div key={index}>
              <span className="inline-block w-10 pr-3 text-right text-muted select-none">
                {index + 1}
              </span>
              {line}
            </div>
          ))}
      </pre>
    </Focusable>
  );
}

export function ConfigPanel({
  snapshot: { dns, nodeCache, takenAt },
}: {
  snapshot: Snapshot;
}): ReactNode {
  return (
    <div className="divide-y">
      {dns.config.files.length === 0 && (
        <p className="px-4 py-6 text-sm text-muted">
          No configuration of the DNS pods was found in a ConfigMap.
        </p>
      )}
      {dns.config.files.map((file) => (
        <File key={configId(file)} file={file} now={takenAt} />
      ))}
      {nodeCache?.config.files.map((file) => (
        <File
          key={configId(file)}
          file={file}
          now={takenAt}
          remark="This is the node cache's, which may fill in placeholders when it starts."
        />
      ))}
    </div>
  );
}
