import type { Api } from "@/lib/kube/api";
import { defined, sum, unique } from "@/lib/model/lists";
import { declaredPorts } from "@/lib/model/pods";
import type { Metrics, Pod } from "@/lib/model/snapshot";

const TIMEOUT_MS = 1500;
const MAX_LENGTH = 2 * 1024 * 1024;

export function parseMetrics(pod: string, text: string): Metrics {
  const total = (name: string): number =>
    sum(
      [...text.matchAll(new RegExp(String.raw`^coredns_${name}_total(?:\{.*\})? (\S+)$`, "gm"))],
      ([, value]) => Number(value) || 0,
    );
  // Newer releases count under "proxy".
  const forwarded = text.matchAll(/^coredns_(?:forward|proxy)_\w+\{.*\bto="([^"]+)"/gm);
  return {
    pod,
    failedReloads: total("reload_failed"),
    concurrencyRejects: total("forward_max_concurrent_rejects"),
    upstreams: unique([...forwarded].map(([, to = ""]) => to)),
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
