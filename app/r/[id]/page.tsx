import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { cache, type ReactNode } from "react";
import { ReportPage } from "@/components/report/report-page";
import { isProblem } from "@/lib/model/problem";
import type { Report } from "@/lib/model/report";
import { capitalised } from "@/lib/model/words";
import { host } from "@/lib/server/host";

interface Props {
  params: Promise<{ id: string }>;
}

export const dynamic = "force-dynamic";

const load = cache((id: string): Promise<Report> =>
  host()
    .runtime.reports.get(id)
    .catch((error: unknown) =>
      isProblem(error, "not_found") ? notFound() : Promise.reject(error),
    ),
);

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { verdict, context, summary } = await load((await params).id);
  return {
    title: verdict ? `${capitalised(verdict)}: DNS on ${context}` : `DNS on ${context}`,
    description: summary,
  };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  return (
    <ReportPage initial={await load((await params).id)} publicOrigin={host().publicUrl?.origin} />
  );
}
