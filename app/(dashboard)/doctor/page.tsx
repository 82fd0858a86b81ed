import type { Metadata } from "next";
import type { ReactNode } from "react";
import { DoctorPage } from "@/components/doctor/doctor-page";

export const metadata: Metadata = { title: "Doctor" };
export const dynamic = "force-dynamic";

export default function Page(): ReactNode {
  return <DoctorPage />;
}
