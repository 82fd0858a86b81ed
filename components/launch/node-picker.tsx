import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { byName, groupBy, unique } from "@/lib/model/lists";
import { defaultGroupKey, shortKey, whyNotTestable } from "@/lib/model/nodes";
import type { Node, Snapshot } from "@/lib/model/snapshot";
import { searchNodes } from "./search-nodes";

const MAX_LISTED = 200;

interface Props {
  snapshot: Snapshot;
  chosen: string[];
  /** Null goes back to the default: all nodes, or a sample of a large cluster. */
  onChange(names: string[] | null): void;
}

export function NodePicker({ snapshot: { nodes, dns }, chosen, onChange }: Props): ReactNode {
  const [search, setSearch] = useQueryState("q", { defaultValue: "" });
  const found = searchNodes(nodes, search);
  const key = defaultGroupKey(nodes) ?? "";
  const groups = [...groupBy(found.slice(0, MAX_LISTED), ({ labels }) => labels[key] ?? "")].sort(
    ([a], [b]) => byName(a, b),
  );

  const box = (members: Node[]): ReactNode => {
    const names = members.map(({ name }) => name);
    const taken = names.filter((name) => chosen.includes(name)).length;
    return (
      <input
        type="checkbox"
        checked={taken === names.length}
        ref={(input) => {
          if (input) input.indeterminate = taken > 0 && taken < names.length;
        }}
        onChange={({ target }) =>
          onChange(
            target.checked
              ? unique([...chosen, ...names])
              : chosen.filter((name) => !names.includes(name)),
          )
        }
      />
    );
  };
  const remarkOn = (node: Node): string =>
    [
      !node.ready && "NotReady",
      node.os !== "linux" && node.os,
      node.cordoned && "cordoned",
      dns.pods.some((pod) => pod.node === node.name) && "hosts DNS",
    ]
      .filter(Boolean)
      .join(", ");

  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="sr-only">Nodes</legend>
      <div className="flex items-baseline gap-3 text-sm">
        <span className="mr-auto font-medium">From these nodes</span>
        {search && (
          <button
            type="button"
            className="link text-muted"
            onClick={() => onChange(found.map(({ name }) => name))}
          >
            Only these
          </button>
        )}
        <button type="button" className="link text-muted" onClick={() => onChange(null)}>
          All
        </button>
        <button type="button" className="link text-muted" onClick={() => onChange([])}>
          None
        </button>
      </div>
      <input
        type="search"
        aria-label="Search nodes"
        placeholder="Search by name or label"
        className="field w-full"
        value={search}
        onChange={(event) => void setSearch(event.target.value)}
        // Enter here means "these", and must not start a run on whatever was ticked before.
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          onChange(found.map(({ name }) => name));
        }}
      />
      <div className="max-h-64 overflow-y-auto rounded-md border py-1 text-sm">
        {found.length === 0 && <p className="px-2.5 py-1 text-muted">No node matches.</p>}
        {groups.map(([value, members]) => (
          <div key={value}>
            {key && (
              <label className="flex items-center gap-2 px-2.5 py-1 font-medium hover:bg-well">
                {box(members)}
                <span className="truncate">
                  {value ? `${shortKey(key)} ${value}` : `no ${shortKey(key)}`}
                </span>
              </label>
            )}
            {members.map((node) => (
              <label
                key={node.name}
                title={whyNotTestable(node) ?? node.name}
                className={`flex items-center gap-2 py-1 pr-2.5 hover:bg-well ${key ? "pl-7" : "pl-2.5"}`}
              >
                {box([node])}
                <span className="truncate">{node.name}</span>{" "}
                <span className="ml-auto shrink-0 text-xs text-muted">{remarkOn(node)}</span>
              </label>
            ))}
          </div>
        ))}
        {found.length > MAX_LISTED && (
          <p className="px-2.5 py-1 text-muted">
            Search to see the other {found.length - MAX_LISTED}.
          </p>
        )}
      </div>
    </fieldset>
  );
}
