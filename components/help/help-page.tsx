import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import Markdown from "react-markdown";

interface Props {
  title: string;
  /** Markdown from our own docs. */
  text: string;
  causes: string[];
}

export function HelpPage({ title, text, causes }: Props): ReactNode {
  return (
    <div className="grid gap-6 md:grid-cols-[14rem_minmax(0,44rem)]">
      <article className="card space-y-3 self-start p-5 md:order-2 [&_code]:rounded [&_code]:bg-well [&_code]:px-1 [&_code]:mono [&_li]:mt-3 [&_strong]:font-semibold">
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        {/* Its links lead to files of the repository, which the server does not have. */}
        <Markdown disallowedElements={["a"]} unwrapDisallowed>
          {text}
        </Markdown>
      </article>
      <nav aria-label="Causes" className="flex flex-col">
        {causes.map((cause) => (
          <Link
            key={cause}
            href={`/help/${cause}`}
            prefetch={false}
            aria-current={cause === title ? "page" : undefined}
            className={clsx(
              "rounded-md px-2 py-1 text-sm hover:bg-well",
              cause === title ? "bg-well font-medium" : "text-muted",
            )}
          >
            {cause}
          </Link>
        ))}
      </nav>
    </div>
  );
}
