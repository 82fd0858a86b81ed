import Link from "next/link";
import { Suspense, type ReactNode } from "react";
import { Navigation } from "./navigation";

export function TopBar(): ReactNode {
  return (
    <header className="border-b bg-card">
      <div className="mx-auto flex min-h-12 max-w-7xl flex-wrap items-center gap-x-5 gap-y-1 px-4 py-2 sm:px-6">
        <Link href="/" className="flex items-center gap-2 font-semibold tracking-tight">
          <img src="/icon.svg" alt="" className="size-5" />
          dnstriage
        </Link>
        <Suspense>
          <Navigation />
        </Suspense>
      </div>
    </header>
  );
}
