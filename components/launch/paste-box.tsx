import type { ReactNode } from "react";
import type { Sighting } from "@/lib/model/investigation";
import { MAX_PASTE } from "@/lib/model/request";
import { RECORD_TYPES } from "@/lib/model/wire";
import { Callout } from "../ui/state";

export interface Asked {
  paste: string;
  /** The user's answer when the paste does not name exactly one host. */
  name: string;
  type: string;
}

interface Props {
  asked: Asked;
  sighting?: Sighting;
  onChange(change: Partial<Asked>): void;
}

export function PasteBox({ asked, sighting, onChange }: Props): ReactNode {
  const [only, ...others] = sighting?.names ?? [];
  return (
    <div className="space-y-2 text-sm">
      <div className="flex items-center justify-between gap-2">
        <label htmlFor="paste" className="font-medium">
          Paste what you saw <span className="font-normal text-muted">(optional)</span>
        </label>
        <select
          aria-label="Record type"
          className="field min-h-7 py-0"
          value={asked.type || (sighting?.type ?? "")}
          onChange={(event) => onChange({ type: event.target.value })}
        >
          <option value="">Address</option>
          {RECORD_TYPES.map((type) => (
            <option key={type}>{type}</option>
          ))}
        </select>
      </div>
      <textarea
        id="paste"
        rows={sighting ? 5 : 2}
        className="field block w-full font-mono text-xs"
        placeholder="A name, a URL, an error, or the output of nslookup or dig"
        autoCapitalize="none"
        spellCheck={false}
        value={asked.paste}
        onChange={(event) => onChange({ paste: event.target.value, name: "" })}
      />
      {sighting && (
        <Callout tone="info">
          {only && others.length === 0 && (
            <p className="font-medium">
              {sighting.tool === "text" ? "Something" : sighting.tool} looked up {only}
              {sighting.server && ` at ${sighting.server}`}.
            </p>
          )}
          <p>
            {asked.paste.length > MAX_PASTE
              ? "This is too long. Paste only the lines about the lookup."
              : sighting.meaning}
          </p>
        </Callout>
      )}
      {sighting && !sighting.nameless && sighting.names.length !== 1 && (
        <label className="block space-y-1 font-medium">
          <span className="block">Which name failed?</span>
          <input
            required
            list="pasted-names"
            className="field w-full font-normal"
            placeholder={sighting.names.join(", ")}
            value={asked.name}
            onChange={(event) => onChange({ name: event.target.value })}
          />
          <datalist id="pasted-names">
            {sighting.names.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
        </label>
      )}
    </div>
  );
}
