import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { Format } from "@/lib/model/sharing";
import { call } from "../shell/api";
import { ButtonLink } from "../ui/button";
import { CopyButton } from "../ui/copy-button";
import { ErrorNote } from "../ui/loaded";

/** The report at `path`, as messages and files. */
export function Exports({
  path,
  query,
}: {
  path: string;
  query?: Record<string, string>;
}): ReactNode {
  const urlOf = (format: Format): string =>
    `${path}/export?${new URLSearchParams({ format, ...query })}`;
  const text = useMutation({
    mutationFn: async (format: Format) => (await call(urlOf(format))).text(),
  });
  return (
    <div className="flex flex-wrap gap-1.5">
      <CopyButton text={() => text.mutateAsync("slack")}>Copy for Slack</CopyButton>
      <CopyButton text={() => text.mutateAsync("markdown")}>Copy as Markdown</CopyButton>
      <ButtonLink download href={urlOf("html")}>
        <Download aria-hidden />
        HTML file
      </ButtonLink>
      <ButtonLink download href={urlOf("json")}>
        <Download aria-hidden />
        JSON
      </ButtonLink>
      <div className="w-full empty:hidden">
        <ErrorNote error={text.error} />
      </div>
    </div>
  );
}
