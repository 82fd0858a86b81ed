import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ClusterPage } from "@/components/cluster/cluster-page";

export const metadata: Metadata = { title: "Cluster · dnstriage" };
export const dynamic = "force-dynamic";

export default function Page(): ReactNode {
  return <ClusterPage />;
}
