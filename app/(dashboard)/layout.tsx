import { Suspense, type ReactNode } from "react";
import { HelpAvailable } from "@/components/findings/cause-link";
import { Frame } from "@/components/shell/frame";
import { Navigation } from "@/components/shell/navigation";

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Frame
      bar={
        <Suspense>
          <Navigation />
        </Suspense>
      }
    >
      <HelpAvailable>{children}</HelpAvailable>
    </Frame>
  );
}
