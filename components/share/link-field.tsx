import type { ReactNode } from "react";
import { CopyButton } from "../ui/copy-button";

export function LinkField({ label, url }: { label: string; url: string }): ReactNode {
  return (
    <div className="flex gap-1.5">
      <input
        readOnly
        aria-label={label}
        value={url}
        className="field min-w-0 flex-1 truncate"
        onFocus={({ target }) => target.select()}
      />
      <CopyButton text={() => url}>Copy</CopyButton>
    </div>
  );
}
