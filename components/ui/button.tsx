import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

const LOOKS = {
  primary: "border border-ink bg-ink text-card enabled:hover:opacity-85",
  plain: "border bg-card enabled:hover:bg-well",
  quiet: "text-muted enabled:hover:bg-well enabled:hover:text-ink",
};

export type ButtonProps = ComponentProps<"button"> & { look?: keyof typeof LOOKS };

export function Button({ look = "plain", className, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={clsx(
        "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md px-2.5 text-sm font-medium whitespace-nowrap disabled:opacity-50 [&_svg]:size-3.5",
        LOOKS[look],
        className,
      )}
      {...rest}
    />
  );
}
