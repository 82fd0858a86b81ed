import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ComparePage } from "@/components/compare/compare-page";

export const metadata: Metadata = { title: "Compare" };
export const dynamic = "force-dynamic";

export default function Page(): ReactNode {
  return <ComparePage />;
}
