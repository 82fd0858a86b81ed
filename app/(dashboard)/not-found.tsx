import Link from "next/link";
import type { ReactNode } from "react";
import { Empty } from "@/components/ui/empty";

export default function NotFound(): ReactNode {
  return (
    <Empty title="Nothing is here">
      A report may have been deleted, or be stored in another data directory.{" "}
      <Link href="/runs" className="link">
        See the stored runs
      </Link>
      .
    </Empty>
  );
}
