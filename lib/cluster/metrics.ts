import type { Api } from "@/lib/kube/api";
import { defined, sum } from "@/lib/model/lists";
import { declaredPorts } from "@/lib/model/pods";
import type { Metrics, Pod } from "@/lib/model/snapshot";

const TIMEOUT_MS = 1500;
const MAX_LENGTH = 2 * 1024 * 1024;

export function parseMetrics(pod: string, text: string): Metrics {
  const samples = (name: string): { labels: string; value: number }[] =>
    [...text.matchAll(new RegExp(String.raw`^coredns_${name}_total(\{.*\})? (\S+)$`, "gm"))].map(
      ([, labels = "", value]) => ({ labels, value: Number(value) || 0 }),
    );
  // Newer releases count health checks under "proxy".
  const checks = samples("(?:forward|proxy)_healthcheck_failures");
  return {
    pod,
    failedReloads: sum(samples("reload_failed"), ({ value }) => value),
    concurrencyRejects: sum(samples("forward_max_concurrent_rejects"), ({ value }) => value),
    upstreamFailures: Object.fromEntries(
      checks.map(({ labels, value }) => [/\bto="([^"]*)"/.exec(labels)?.[1] ?? "", value]),
    ),
  };
}

/** Through the API server's proxy, which few users may use and many clusters cannot route. */
export async function readMetrics(api: Api, pods: Pod[]): Promise<Metrics[]> {
  const read = async (pod: Pod): Promise<Metrics | undefined> => {
    const port = declaredPorts(pod).find(({ name }) => name?.includes("metrics"))?.port ?? 9153;
    const text = await api
      .text(
        {
          resource: "pods",
          namespace: pod.namespace,
          name: `${pod.name}:${port}`,
          subresource: "proxy/metrics",
        },
        {},
        { timeoutMs: TIMEOUT_MS, length: MAX_LENGTH },
      )
      .catch(() => "");
    return text.includes("coredns_") ? parseMetrics(pod.name, text) : undefined;
  };
  return defined(await Promise.all(pods.filter(({ phase }) => phase === "Running").map(read)));
}
