import type { Metadata } from "next";
import type { ReactNode } from "react";
import { HistoryPage } from "@/components/history/history-page";

export const metadata: Metadata = { title: "Runs" };
export const dynamic = "force-dynamic";

export default function Page(): ReactNode {
  return <HistoryPage />;
}
