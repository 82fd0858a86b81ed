import { z } from "zod";
import type { Api } from "@/lib/kube/api";
import type { Mirror } from "@/lib/kube/mirror";
import { byName, defined } from "@/lib/model/lists";
import { isProblem } from "@/lib/model/problem";
import { splitNamespace, type Settings } from "@/lib/model/settings";
import type { Node, Snapshot } from "@/lib/model/snapshot";
import { readConfig } from "./config";
import { eventsAbout, listEvents } from "./events";
import { findReplicas } from "./find-replicas";
import { findService, type ServiceHints } from "./find-service";
import { findNodeCache, readNodeCache } from "./node-cache";
import { NodeObject } from "@/lib/kube/objects/node";
import { ServiceObject } from "@/lib/kube/objects/service";
import { DaemonSetObject, type WorkloadObject } from "@/lib/kube/objects/workload";
import { readPolicies } from "./policies";
import { Reader } from "./reader";
import { cniOf, isKubeProxy, softwareOf } from "./recognise";
import { readSlices, relatedServices, summariseServices } from "./services";

const Version = z.object({ gitVersion: z.string() });
const Groups = z.object({ groups: z.array(z.object({ name: z.string() })) });
const ServiceRange = z.object({ spec: z.object({ cidrs: z.array(z.string()) }) });

/** An API server that answers, even with a refusal, is one that we can go on with. */
function unlessRefused(error: unknown): undefined {
  if (isProblem(error, "api_forbidden", "api_not_found")) return undefined;
  throw error;
}

function networkOf(daemonSets: WorkloadObject[], serviceRanges: string[]): Snapshot["network"] {
  const running = daemonSets.filter(({ workload }) => workload.wanted > 0);
  return {
    cni: defined(running.map(({ workload, spec }) => cniOf(workload.name, spec)))[0],
    workloads: running
      .filter(({ workload: { name }, spec }) => cniOf(name, spec) || isKubeProxy(name, spec))
      .map(({ workload }) => workload),
    pods: [],
    serviceRanges,
  };
}

/** The two lists that can be long. */
export interface Mirrors {
  nodes?: Mirror<Node>;
  services?: Mirror<ServiceObject>;
}

/** Reads the objects that make up cluster DNS. Logs and metrics are added by `withDetails`. */
export async function readSnapshot(
  api: Api,
  settings: Settings & ServiceHints,
  typedNames: string[] = [],
  mirrors: Mirrors = {},
): Promise<Snapshot> {
  const reader = new Reader(api);
  const byHand = defined([settings.dnsService, settings.dnsPods]).map(
    (text) => splitNamespace(text)[0],
  );
  const likely = ["kube-system", "openshift-dns", "default", ...byHand];

  const [version, groups, ranges, nodes, services, daemonSets] = await Promise.all([
    api.get("/version", Version).catch(unlessRefused),
    api.get("/apis", Groups).catch(unlessRefused),
    // ServiceCIDRs are stable from Kubernetes 1.33, and only sharpen a finding.
    api.list({ resource: "servicecidrs" }, ServiceRange).catch(() => []),
    reader.orGap("nodes", mirrors.nodes?.list() ?? api.list({ resource: "nodes" }, NodeObject)),
    reader.listEverywhere("services", "services", ServiceObject, likely, mirrors.services?.list()),
    reader.listEverywhere("workloads", "daemonsets", DaemonSetObject, likely),
  ]);

  const found = await findService(reader, services, settings);
  const service = found.object?.service;
  const cache = findNodeCache(daemonSets, service);
  const others = daemonSets.filter((daemonSet) => daemonSet !== cache);
  const replicas = await findReplicas(reader, found, others, settings.dnsPods);
  const spec = (replicas.workloads[0] ?? replicas.pods[0])?.spec;

  const [slices, { files, domains, ports, forwards }, nodeCache, events, policies] =
    await Promise.all([
      service ? reader.orGap("slices", readSlices(api, service)) : [],
      readConfig(reader, replicas.namespace, spec),
      cache && readNodeCache(reader, cache),
      listEvents(reader, replicas.namespace),
      readPolicies(reader, [settings.namespace, replicas.namespace]),
    ]);

  const workloads = replicas.workloads.map(({ workload }) => workload);
  const pods = replicas.pods.map(({ pod }) => pod);
  const subjects = defined([service, nodeCache?.workload, ...workloads, ...pods]);
  return {
    takenAt: api.now(),
    context: api.context,
    server: api.server,
    version: version?.gitVersion,
    apiGroups: groups?.groups.map(({ name }) => name) ?? [],
    nodes: nodes.sort((a, b) => byName(a.name, b.name)),
    dns: {
      software: softwareOf(spec),
      foundBy: service || pods.length > 0 ? [found.because, replicas.because] : [found.because],
      service,
      rivalAddresses: found.rivalAddresses,
      workloads,
      pods,
      strangers: replicas.strangers.map(({ pod }) => pod),
      slices,
      config: { files, domains, ports, forwards },
    },
    nodeCache,
    network: networkOf(
      daemonSets,
      ranges.flatMap(({ spec }) => spec.cidrs),
    ),
    services: {
      ...summariseServices(services, typedNames),
      related: await relatedServices(api, services, typedNames),
    },
    ...policies,
    events: eventsAbout(
      events,
      subjects.map(({ name }) => name),
    ),
    logs: [],
    metrics: [],
    gaps: reader.gaps,
  };
}
