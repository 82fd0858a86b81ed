import { Play } from "lucide-react";
import { parseAsArrayOf, parseAsBoolean, parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { couldRead } from "@/lib/model/pods";
import type { Snapshot } from "@/lib/model/snapshot";
import { RECORD_TYPES } from "@/lib/model/wire";
import { count } from "@/lib/model/words";
import { chooseNodes, type Choice } from "@/lib/plan/choose-nodes";
import { useSettings, useStartRun } from "../shell/api";
import { Button } from "../ui/button";
import { ErrorNote } from "../ui/loaded";
import { NodePicker } from "./node-picker";
import { RunPreview } from "./run-preview";

const PARAMETERS = {
  context: parseAsString,
  nodes: parseAsArrayOf(parseAsString),
  names: parseAsString.withDefault(""),
  type: parseAsString.withDefault(""),
  fresh: parseAsBoolean.withDefault(false),
};

function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** What the server will choose. A picked node that has left the cluster is dropped, since it has no box to untick. */
function choiceOf(snapshot: Snapshot, picked: string[] | null): Choice {
  if (!couldRead(snapshot, "nodes")) {
    const nodes = words(picked?.join() ?? "");
    return nodes.length > 0 ? chooseNodes(snapshot, { nodes }) : { nodes: [], leftOut: 0 };
  }
  if (!picked) return chooseNodes(snapshot, { nodes: [] });
  return { nodes: snapshot.nodes.filter(({ name }) => picked.includes(name)), leftOut: 0 };
}

export function RunForm({ snapshot }: { snapshot: Snapshot }): ReactNode {
  const [form, set] = useQueryStates(PARAMETERS);
  const settings = useSettings(form.context).data?.effective;
  const start = useStartRun();
  const choice = choiceOf(snapshot, form.nodes);
  const chosen = choice.nodes.map(({ name }) => name);

  return (
    <form
      aria-label="Test DNS"
      className="card space-y-4 p-4"
      onSubmit={(event) => {
        event.preventDefault();
        const { names, type, fresh } = form;
        start.mutate({
          context: snapshot.context,
          nodes: form.nodes ? chosen : [],
          names: words(names),
          type: type || undefined,
          fresh,
        });
      }}
    >
      <h2 className="font-semibold">Test DNS</h2>
      {couldRead(snapshot, "nodes") ? (
        <NodePicker snapshot={snapshot} chosen={chosen} onChange={(nodes) => void set({ nodes })} />
      ) : (
        <label className="block space-y-2 text-sm font-medium">
          <span className="block">From these nodes</span>
          <input
            className="field w-full font-normal"
            placeholder="Nodes cannot be listed: type their names"
            value={form.nodes?.join() ?? ""}
            onChange={(event) => void set({ nodes: [event.target.value] })}
          />
        </label>
      )}
      <div className="space-y-2">
        <label htmlFor="names" className="block text-sm font-medium">
          Also resolve <span className="font-normal text-muted">(optional)</span>
        </label>
        <div className="flex gap-2">
          <input
            id="names"
            className="field min-w-0 flex-1"
            placeholder="db.prod, api.example.com"
            autoCapitalize="none"
            spellCheck={false}
            value={form.names}
            onChange={(event) => void set({ names: event.target.value })}
          />
          <select
            aria-label="Record type"
            className="field"
            value={form.type}
            onChange={(event) => void set({ type: event.target.value })}
          >
            <option value="">Address</option>
            {RECORD_TYPES.map((type) => (
              <option key={type}>{type}</option>
            ))}
          </select>
        </div>
      </div>
      <label
        className="flex items-center gap-2 text-sm"
        title="A warm probe keeps the resolv.conf that it started with."
      >
        <input
          type="checkbox"
          checked={form.fresh}
          onChange={(event) => void set({ fresh: event.target.checked })}
        />
        Use fresh pods, not warm ones
      </label>
      <ErrorNote error={start.error} />
      <Button
        type="submit"
        look="primary"
        className="h-9 w-full"
        disabled={chosen.length === 0 || start.isPending || start.isSuccess}
      >
        <Play aria-hidden />
        {chosen.length === 0 ? "Choose a node" : `Run on ${count(chosen.length, "node")}`}
      </Button>
      {settings && <RunPreview snapshot={snapshot} settings={settings} choice={choice} />}
    </form>
  );
}
