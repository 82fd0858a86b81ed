import {
  useMutation,
  useQuery,
  type UseMutationResult,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { Problem, type ProblemCode } from "@/lib/model/problem";
import type { RunRequestInput } from "@/lib/model/request";
import type { SettingsView } from "@/lib/model/settings";

/** Calls a route of our own server. Every failure rejects with a Problem. */
export async function api<T>(path: string, method = "GET", body?: unknown): Promise<T> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Problem(
      "internal",
      "The dnstriage server does not answer.",
      "Check that it is still running.",
    );
  });
  if (response.status === 204) return undefined as T;
  if (response.ok) return (await response.json()) as T;
  const { error } = (await response.json()) as {
    error: { code: ProblemCode; message: string; hint?: string };
  };
  throw new Problem(error.code, error.message, error.hint);
}

export function withContext(path: string, context: string | null): string {
  return context ? `${path}?${new URLSearchParams({ context })}` : path;
}

export function useSettings(context: string | null): UseQueryResult<SettingsView> {
  return useQuery({
    queryKey: ["settings", context],
    queryFn: () => api<SettingsView>(withContext("/api/settings", context)),
  });
}

/** Starts a run, and opens its report. */
export function useStartRun(): UseMutationResult<{ id: string }, Error, RunRequestInput> {
  const router = useRouter();
  return useMutation({
    mutationFn: (request) => api<{ id: string }>("/api/runs", "POST", request),
    onSuccess: ({ id }) => router.push(`/r/${id}`),
  });
}
