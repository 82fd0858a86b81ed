"use client";

import { createContext, use, type ReactNode } from "react";

const HasHelp = createContext(false);

/** Around pages whose reader can open the help. A saved file and a share link have none to offer. */
export function HelpAvailable({ children }: { children: ReactNode }): ReactNode {
  return <HasHelp value>{children}</HasHelp>;
}

export function CauseLink({ cause }: { cause: string }): ReactNode {
  if (!use(HasHelp)) return cause;
  return (
    <a href={`/help/${encodeURIComponent(cause)}`} className="link whitespace-nowrap">
      {cause}
    </a>
  );
}
