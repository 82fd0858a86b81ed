import type { Metadata } from "next";
import { type ReactNode } from "react";
import { ReportPage } from "@/components/report/report-page";
import type { Report } from "@/lib/model/report";
import { host } from "@/lib/server/host";
import { orNotFound } from "@/lib/server/page";
import { viewOf } from "@/lib/server/view";
import { titleOf } from "@/lib/share/title";

interface Props {
  params: Promise<{ id: string }>;
  searchParams: Promise<Record<string, unknown>>;
}

export const dynamic = "force-dynamic";

async function load({ params }: Props): Promise<Report> {
  return host()
    .runtime.reports.get((await params).id)
    .catch(orNotFound);
}

export async function generateMetadata(props: Props): Promise<Metadata> {
  const report = await load(props);
  return { title: titleOf(report), description: report.summary };
}

export default async function Page(props: Props): Promise<ReactNode> {
  const query = await props.searchParams;
  return <ReportPage initial={viewOf(await load(props), (name) => query[name])} />;
}
