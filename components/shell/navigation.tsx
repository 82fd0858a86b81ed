"use client";

import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import Link from "next/link";
import { usePathname, useRouter } from "next/navigation";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { Account } from "./account";
import { api, withContext } from "./api";

const PAGES = [
  { path: "/", title: "Cluster", pattern: /^\/$/ },
  { path: "/runs", title: "Runs", pattern: /^\/(runs|compare|examples|r\/)/ },
  { path: "/doctor", title: "Doctor", pattern: /^\/doctor/ },
  { path: "/settings", title: "Settings", pattern: /^\/settings/ },
  { path: "/help", title: "Help", pattern: /^\/help/ },
];

function ContextSwitcher({ path, context }: { path: string; context: string | null }): ReactNode {
  const router = useRouter();
  const { data } = useQuery({
    queryKey: ["contexts"],
    queryFn: () => api<{ contexts: string[]; current: string }>("/api/contexts"),
  });
  if (!data || data.contexts.length === 0) return null;
  const chosen = context ?? data.current;
  return (
    <label className="flex min-w-0 items-center gap-2 text-sm text-muted">
      Context
      <select
        className="field max-w-64 min-w-0 truncate text-ink"
        value={chosen}
        // The other parameters name nodes and pods of the context that is being left.
        onChange={(event) => router.push(withContext(path, event.target.value))}
      >
        {!data.contexts.includes(chosen) && <option value={chosen}>Choose…</option>}
        {data.contexts.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}

export function Navigation(): ReactNode {
  const current = usePathname();
  const [context] = useQueryState("context");
  return (
    <>
      <nav aria-label="Pages" className="-mx-2 mr-auto flex">
        {PAGES.map(({ path, title, pattern }) => (
          <Link
            key={path}
            href={withContext(path, context)}
            prefetch={false}
            aria-current={pattern.test(current) ? "page" : undefined}
            className={clsx(
              "rounded-md px-2 py-1.5 text-sm hover:text-ink sm:px-2.5",
              pattern.test(current) ? "bg-well font-medium" : "text-muted",
            )}
          >
            {title}
          </Link>
        ))}
      </nav>
      {["/", "/doctor", "/settings"].includes(current) && (
        <ContextSwitcher path={current} context={context} />
      )}
      <Account />
    </>
  );
}
