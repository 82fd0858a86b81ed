import type { ReactNode } from "react";

/** public/icon.svg, drawn inline so that a saved report needs no other file. */
export function Icon({ size }: { size: number }): ReactNode {
  return (
    <svg aria-hidden viewBox="0 0 32 32" width={size} height={size}>
      <rect width="32" height="32" rx="8" fill="#1c1f26" />
      <g fill="#e8eaee">
        <rect x="7" y="7" width="8" height="8" rx="2" />
        <rect x="17" y="7" width="8" height="8" rx="2" />
        <rect x="7" y="17" width="8" height="8" rx="2" />
      </g>
      <circle cx="21" cy="21" r="4.3" fill="#ff6b61" />
    </svg>
  );
}

export function Wordmark(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold tracking-tight">
      <Icon size={20} />
      dnstriage
    </span>
  );
}
