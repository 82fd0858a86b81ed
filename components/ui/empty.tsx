import type { ReactNode } from "react";

export function Empty({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="card px-6 py-16 text-center">
      <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
      <p className="mx-auto mt-1 max-w-xl text-muted">{children}</p>
    </div>
  );
}
