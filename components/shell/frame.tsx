import type { ReactNode } from "react";
import { Wordmark } from "./wordmark";

/** The top bar and the margins of every page. */
export function Frame({ bar, children }: { bar?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <>
      <header className="border-b bg-card">
        <div className="mx-auto flex min-h-12 max-w-7xl flex-wrap items-center gap-x-5 gap-y-1 px-4 py-2 sm:px-6">
          <Wordmark />
          {bar}
        </div>
      </header>
      <main className="mx-auto max-w-7xl px-4 py-6 sm:px-6">{children}</main>
    </>
  );
}
