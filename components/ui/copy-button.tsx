import copy from "copy-to-clipboard";
import { Check, Copy } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Button, type ButtonProps } from "./button";

export function CopyButton({
  text,
  children,
  ...rest
}: ButtonProps & { text: () => string | Promise<string> }): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);

  return (
    <Button onClick={async () => setCopied(await copy(await text()))} {...rest}>
      {copied ? <Check aria-hidden /> : <Copy aria-hidden />}
      {children}
      <span role="status" className="sr-only">
        {copied && "Copied"}
      </span>
    </Button>
  );
}
