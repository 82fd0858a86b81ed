import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

const LOOKS = {
  primary: "border border-ink bg-ink text-card not-disabled:hover:opacity-85",
  plain: "border bg-card not-disabled:hover:bg-well",
  quiet: "text-muted not-disabled:hover:bg-well not-disabled:hover:text-ink",
};

interface Styled {
  look?: keyof typeof LOOKS;
  className?: string;
}

function classesOf({ look = "plain", className }: Styled): string {
  return clsx(
    "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md px-2.5 text-sm font-medium whitespace-nowrap disabled:opacity-50 [&_svg]:size-3.5",
    LOOKS[look],
    className,
  );
}

export type ButtonProps = ComponentProps<"button"> & Styled;

export function Button({ look, className, ...rest }: ButtonProps): ReactNode {
  return <button type="button" className={classesOf({ look, className })} {...rest} />;
}

export function ButtonLink({ look, className, ...rest }: ComponentProps<"a"> & Styled): ReactNode {
  return <a className={classesOf({ look, className })} {...rest} />;
}
