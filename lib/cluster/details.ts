import type { Api } from "@/lib/kube/api";
import type { Snapshot } from "@/lib/model/snapshot";
import { readLogs, worstFirst } from "./logs";
import { readMetrics } from "./metrics";
import { Reader } from "./reader";

const MAX_SUSPECTS = 4;

/**
 * Adds what has to come from the nodes: DNS logs and metrics and, for nodes where a test failed,
 * the pods and logs of kube-proxy, the CNI and the node cache.
 */
export async function withDetails(
  api: Api,
  snapshot: Snapshot,
  suspectNodes: string[] = [],
): Promise<Snapshot> {
  const reader = new Reader(api);
  const suspects = suspectNodes.slice(0, MAX_SUSPECTS);
  const replicas = worstFirst(snapshot.dns.pods, suspects);
  const caches = worstFirst(
    snapshot.nodeCache?.pods.filter((pod) => !pod.ready || suspects.includes(pod.node ?? "")) ?? [],
    suspects,
  );

  const lists = await Promise.all(
    suspects.flatMap((node) =>
      snapshot.network.workloads.map(({ namespace, selector }) =>
        reader.pods(namespace, selector, node),
      ),
    ),
  );
  const pods = lists.flat().map(({ pod }) => pod);

  const [logs, metrics] = await Promise.all([
    readLogs(reader, [...replicas, ...caches, ...pods]),
    snapshot.dns.software === "coredns" ? readMetrics(api, replicas) : [],
  ]);
  // Not being allowed to see a CNI's pods says nothing about how much of DNS we could see.
  const gaps = reader.gaps.map((gap) => ({ ...gap, part: "logs" as const }));
  return {
    ...snapshot,
    network: { ...snapshot.network, pods },
    logs,
    metrics,
    gaps: [...snapshot.gaps, ...gaps],
  };
}
