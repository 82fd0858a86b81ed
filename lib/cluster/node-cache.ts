import { canonical, isAddress } from "@/lib/model/address";
import { unique } from "@/lib/model/lists";
import { selects, selectorOf } from "@/lib/model/selector";
import type { Service, Snapshot } from "@/lib/model/snapshot";
import { readConfig } from "./config";
import type { WorkloadObject } from "@/lib/kube/objects/workload";
import type { Reader } from "./reader";
import { flagOf, isDnsServer, isNodeCache } from "./recognise";

/** NodeLocal DNSCache, or a plain CoreDNS on the host network that is not behind the Service. */
export function findNodeCache(
  daemonSets: WorkloadObject[],
  service: Service | undefined,
): WorkloadObject | undefined {
  return daemonSets.find(
    ({ workload, spec, podLabels }) =>
      workload.wanted > 0 &&
      (isNodeCache(spec) ||
        (spec.hostNetwork &&
          isDnsServer(spec) &&
          service !== undefined &&
          !selects(selectorOf(service.selector), podLabels))),
  );
}

export async function readNodeCache(
  reader: Reader,
  { workload, spec }: WorkloadObject,
): Promise<Snapshot["nodeCache"]> {
  const [pods, { binds, ...config }] = await Promise.all([
    reader.pods(workload.namespace, workload.selector),
    readConfig(reader, workload.namespace, spec),
  ]);
  const flagged = spec.containers.flatMap((each) => flagOf(each, "localip")?.split(",") ?? []);
  const bound = unique([...flagged.filter(isAddress).map(canonical), ...binds]);
  return {
    workload,
    config,
    pods: pods.map(({ pod }) => pod),
    // Behind a Cilium redirect the flag is still there, but the cache listens on its pod address.
    addresses: spec.hostNetwork
      ? bound.filter((address) => !["0.0.0.0", "::"].includes(address))
      : [],
  };
}
