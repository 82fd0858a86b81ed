import { Play } from "lucide-react";
import { parseAsArrayOf, parseAsBoolean, parseAsString, useQueryStates } from "nuqs";
import { useMemo, useState, type ReactNode } from "react";
import { couldRead } from "@/lib/model/pods";
import { MAX_PASTE } from "@/lib/model/request";
import type { Snapshot } from "@/lib/model/snapshot";
import { count } from "@/lib/model/words";
import { plainNames, readPaste } from "@/lib/paste/read-paste";
import { chooseNodes, type Choice } from "@/lib/plan/choose-nodes";
import { useIsViewer, useSettings, useStartRun } from "../shell/api";
import { Button } from "../ui/button";
import { Checkbox } from "../ui/checkbox";
import { ErrorNote } from "../ui/loaded";
import { ALL_FOUND, NodePicker } from "./node-picker";
import { PasteBox, type Asked } from "./paste-box";
import { PodPicker } from "./pod-picker";
import { RunPreview } from "./run-preview";
import { searchNodes } from "./search-nodes";

const PARAMETERS = {
  context: parseAsString,
  nodes: parseAsArrayOf(parseAsString),
  q: parseAsString.withDefault(""),
  like: parseAsString.withDefault(""),
  watch: parseAsString.withDefault(""),
  exec: parseAsBoolean.withDefault(false),
  hostNetwork: parseAsBoolean.withDefault(false),
  fresh: parseAsBoolean.withDefault(false),
};

function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** What the server will choose. A picked node that has left the cluster is dropped, since it has no box to untick. */
function choiceOf(snapshot: Snapshot, picked: string[] | null, search: string): Choice {
  if (!couldRead(snapshot, "nodes")) {
    const nodes = words(picked?.join() ?? "");
    return nodes.length > 0 ? chooseNodes(snapshot, { nodes }) : { nodes: [], leftOut: 0 };
  }
  if (!picked) return chooseNodes(snapshot, { nodes: [] });
  if (picked[0] === ALL_FOUND) return { nodes: searchNodes(snapshot.nodes, search), leftOut: 0 };
  return { nodes: snapshot.nodes.filter(({ name }) => picked.includes(name)), leftOut: 0 };
}

const WATCHES = {
  "": "Once",
  60: "For 1 minute",
  600: "For 10 minutes",
  3600: "For 1 hour",
  43_200: "For 12 hours",
};

export function RunForm({ snapshot }: { snapshot: Snapshot }): ReactNode {
  const [form, set] = useQueryStates(PARAMETERS);
  // A pasted log may hold secrets, so it stays out of the URL.
  const [asked, setAsked] = useState<Asked>({ paste: "", name: "", type: "" });
  const settings = useSettings(form.context).data?.effective;
  const start = useStartRun();
  const isViewer = useIsViewer();
  const choice = useMemo(
    () => choiceOf(snapshot, form.nodes, form.q),
    [snapshot, form.nodes, form.q],
  );
  const chosen = choice.nodes.map(({ name }) => name);
  const sighting = plainNames(asked.paste) ? undefined : readPaste(asked.paste.slice(0, MAX_PASTE));
  const like = form.like.trim();
  const all = !like && form.nodes?.[0] === ALL_FOUND && chosen.length === snapshot.nodes.length;

  const request = {
    context: snapshot.context,
    nodes: form.nodes && !like && !all ? chosen : [],
    all,
    paste: asked.paste,
    names: words(asked.name),
    type: asked.type || undefined,
    like: like || undefined,
    exec: like !== "" && form.exec,
    hostNetwork: form.hostNetwork,
    watchSeconds: Number(form.watch) || undefined,
    fresh: form.fresh,
  };
  const option = (key: "exec" | "hostNetwork" | "fresh", text: string): ReactNode => (
    <Checkbox checked={form[key]} onChange={(checked) => void set({ [key]: checked })}>
      {text}
    </Checkbox>
  );
  let action = chosen.length === 0 ? "Choose a node" : `Run on ${count(chosen.length, "node")}`;
  if (like) action = "Run as this pod";
  if (isViewer) action = "Only an operator can start a run";

  return (
    <form
      aria-label="Test DNS"
      className="card space-y-4 p-4"
      onSubmit={(event) => {
        event.preventDefault();
        start.mutate(request);
      }}
    >
      <h2 className="font-semibold">Test DNS</h2>
      <PasteBox
        asked={asked}
        sighting={sighting}
        onChange={(change) => setAsked({ ...asked, ...change })}
      />
      <PodPicker
        context={snapshot.context}
        like={form.like}
        onChange={(value) => void set({ like: value })}
      />
      {!like && couldRead(snapshot, "nodes") && (
        <NodePicker snapshot={snapshot} chosen={chosen} onChange={(nodes) => void set({ nodes })} />
      )}
      {!like && !couldRead(snapshot, "nodes") && (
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
      <label className="flex items-center justify-between text-sm font-medium">
        Watch
        <select
          className="field font-normal"
          value={form.watch}
          onChange={(event) => void set({ watch: event.target.value })}
        >
          {Object.entries(WATCHES)
            .sort(([a], [b]) => Number(a) - Number(b))
            .map(([seconds, text]) => (
              <option key={seconds} value={seconds}>
                {text}
              </option>
            ))}
        </select>
      </label>
      <div className="space-y-1.5">
        {like && option("exec", "Also run a lookup inside the pod")}
        {option("hostNetwork", "Put probes on the host network")}
        {option("fresh", "Use fresh pods, not warm ones")}
      </div>
      <ErrorNote error={start.error} />
      <Button
        type="submit"
        look="primary"
        className="h-9 w-full"
        disabled={isViewer || (chosen.length === 0 && !like) || start.isPending || start.isSuccess}
      >
        <Play aria-hidden />
        {action}
      </Button>
      {settings && (
        <RunPreview
          snapshot={snapshot}
          settings={settings}
          choice={choice}
          request={sighting?.nameless ? { ...request, paste: "" } : request}
        />
      )}
    </form>
  );
}
