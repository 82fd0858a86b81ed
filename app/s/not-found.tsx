import type { ReactNode } from "react";
import { Frame } from "@/components/shell/frame";
import { Empty } from "@/components/ui/empty";

export default function NotFound(): ReactNode {
  return (
    <Frame>
      <Empty title="This link no longer works">
        It has expired or was revoked. Ask whoever shared it for a new one.
      </Empty>
    </Frame>
  );
}
