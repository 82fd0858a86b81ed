import { useQuery, type DefinedUseQueryResult } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Report } from "@/lib/model/report";
import { api } from "../shell/api";

/** Catches the last change when it came during a fetch, and a stream that a proxy holds back. */
const FALLBACK_MS = 1000;

/** The report, fetched again at each event of its run until that ends. */
export function useReport(initial: Report, path: string): DefinedUseQueryResult<Report> {
  const query = useQuery({
    queryKey: ["report", path],
    queryFn: () => api<Report>(path),
    initialData: initial,
    staleTime: Infinity,
    refetchInterval: ({ state }) => state.data?.status === "running" && FALLBACK_MS,
  });
  const { refetch } = query;
  const running = query.data.status === "running";

  useEffect(() => {
    if (!running) return;
    const events = new EventSource(`${path}/events`);
    events.onmessage = () => void refetch({ cancelRefetch: false });
    return () => events.close();
  }, [path, running, refetch]);
  return query;
}
