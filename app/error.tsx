"use client";

import type { ReactNode } from "react";
import { Frame } from "@/components/shell/frame";
import { Empty } from "@/components/ui/empty";

export default function Failure(): ReactNode {
  return (
    <Frame>
      <Empty title="This page could not be drawn">
        Nothing stored is harmed. The report store may be out of reach; the server&apos;s log has
        the reason. Reload to try again.
      </Empty>
    </Frame>
  );
}
