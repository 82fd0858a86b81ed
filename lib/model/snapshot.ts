import { z } from "zod";
import { Labels, Selector } from "./selector";

const Time = z.string();
const Strings = z.array(z.string());
const Named = { namespace: z.string(), name: z.string() };

export const Node = z.object({
  name: z.string(),
  labels: Labels,
  ready: z.boolean(),
  notReadyReason: z.string().optional(),
  os: z.string(),
  cordoned: z.boolean(),
  taints: Strings,
  addresses: Strings,
  podRanges: Strings,
  /** The scheme of `spec.providerID`: aws, gce, azure… */
  provider: z.string().optional(),
  kubeletVersion: z.string(),
  kernelVersion: z.string(),
  createdAt: Time,
});
export type Node = z.infer<typeof Node>;

const Exit = z.object({
  reason: z.string(),
  exitCode: z.number(),
  message: z.string().optional(),
  at: Time.optional(),
});

export const Container = z.object({
  name: z.string(),
  image: z.string(),
  ports: z.array(z.object({ name: z.string().optional(), port: z.number(), protocol: z.string() })),
  memoryLimit: z.string().optional(),
  ready: z.boolean(),
  restarts: z.number(),
  state: z.enum(["running", "waiting", "terminated"]),
  /** Why it is waiting, such as CrashLoopBackOff. */
  reason: z.string().optional(),
  message: z.string().optional(),
  startedAt: Time.optional(),
  lastExit: Exit.optional(),
});
export type Container = z.infer<typeof Container>;

export const Pod = z.object({
  ...Named,
  labels: Labels,
  node: z.string().optional(),
  addresses: Strings,
  phase: z.string(),
  /** Why the pod as a whole is not running, such as the scheduler's message. */
  message: z.string().optional(),
  ready: z.boolean(),
  terminating: z.boolean(),
  hostNetwork: z.boolean(),
  dnsPolicy: z.string(),
  serviceAccount: z.string(),
  containers: z.array(Container),
  createdAt: Time,
});
export type Pod = z.infer<typeof Pod>;

export const Workload = z.object({
  ...Named,
  kind: z.enum(["Deployment", "DaemonSet"]),
  selector: Selector,
  wanted: z.number(),
  ready: z.number(),
  /** Why its controller cannot create pods. */
  failure: z.string().optional(),
});
export type Workload = z.infer<typeof Workload>;

export const Service = z.object({
  ...Named,
  addresses: Strings,
  selector: Labels,
  ports: z.array(
    z.object({
      name: z.string().optional(),
      protocol: z.string(),
      port: z.number(),
      targetPort: z.union([z.number(), z.string()]),
    }),
  ),
  /** `internalTrafficPolicy: Local`: a client only ever reaches a replica on its own node. */
  localOnly: z.boolean(),
  /** Topology or session affinity may send all of a client's queries to some of the replicas. */
  prefersSome: z.boolean(),
});
export type Service = z.infer<typeof Service>;

export const KnownService = z.object({
  ...Named,
  addresses: Strings,
  externalName: z.string().optional(),
  /** Read only for a headless Service, which has no record without them. */
  readyEndpoints: z.number().optional(),
});
export type KnownService = z.infer<typeof KnownService>;

export const Endpoint = z.object({
  address: z.string(),
  ready: z.boolean(),
  pod: z.string().optional(),
  node: z.string().optional(),
});
export type Endpoint = z.infer<typeof Endpoint>;

export const Slice = z.object({ name: z.string(), endpoints: z.array(Endpoint) });
export type Slice = z.infer<typeof Slice>;

export const ClusterEvent = z.object({
  id: z.string(),
  type: z.string(),
  reason: z.string(),
  message: z.string(),
  object: z.object({ kind: z.string(), namespace: z.string().optional(), name: z.string() }),
  node: z.string().optional(),
  count: z.number(),
  lastSeen: Time,
});
export type ClusterEvent = z.infer<typeof ClusterEvent>;

export const ConfigFile = z.object({
  namespace: z.string(),
  configMap: z.string(),
  key: z.string(),
  role: z.enum(["corefile", "import", "other"]),
  text: z.string(),
  changedAt: Time.optional(),
  syntaxError: z.string().optional(),
});
export type ConfigFile = z.infer<typeof ConfigFile>;

/** Where names under `zone` are sent: addresses as written, or the path of a resolver file. */
export const Forward = z.object({
  zone: z.string(),
  to: Strings,
  maxConcurrent: z.number().optional(),
});
export type Forward = z.infer<typeof Forward>;

/** What the mounted configuration says. A process that failed to reload may run another. */
export const Config = z.object({
  files: z.array(ConfigFile),
  domains: Strings,
  ports: z.array(z.number()),
  forwards: z.array(Forward),
});
export type Config = z.infer<typeof Config>;

export const Log = z.object({
  ...Named,
  container: z.string(),
  previous: z.boolean(),
  lines: z.array(z.object({ at: Time, text: z.string() })),
  error: z.string().optional(),
});
export type Log = z.infer<typeof Log>;

const PolicyRule = z.object({
  /** Empty means every peer. */
  peers: z.array(
    z.object({
      pods: Selector.optional(),
      namespaces: Selector.optional(),
      block: z.object({ cidr: z.string(), except: Strings }).optional(),
    }),
  ),
  /** Empty means every port. */
  ports: z.array(
    z.object({
      protocol: z.string(),
      port: z.union([z.number(), z.string()]).optional(),
      endPort: z.number().optional(),
    }),
  ),
});
export type PolicyRule = z.infer<typeof PolicyRule>;

/** A direction is absent when the policy does not restrict it, and empty when it allows nothing. */
export const Policy = z.object({
  ...Named,
  pods: Selector,
  ingress: z.array(PolicyRule).optional(),
  egress: z.array(PolicyRule).optional(),
});
export type Policy = z.infer<typeof Policy>;

/** A part of the cluster that could not be read. Its list in the Snapshot is then incomplete. */
export const Gap = z.object({
  part: z.enum([
    "nodes",
    "services",
    "workloads",
    "pods",
    "slices",
    "events",
    "config",
    "logs",
    "policies",
  ]),
  forbidden: z.boolean(),
  message: z.string(),
});
export type Gap = z.infer<typeof Gap>;

export const Metrics = z.object({
  pod: z.string(),
  failedReloads: z.number(),
  concurrencyRejects: z.number(),
  /** The servers that it has forwarded to since it started, as ADDRESS:PORT. */
  upstreams: Strings,
});
export type Metrics = z.infer<typeof Metrics>;

/** The cluster at one moment, as the API server told it. */
export const Snapshot = z.object({
  /** By the API server's clock, so that it compares with the times in objects and logs. */
  takenAt: Time,
  context: z.string(),
  server: z.string(),
  version: z.string().optional(),
  apiGroups: Strings,
  nodes: z.array(Node),
  dns: z.object({
    software: z.enum(["coredns", "kube-dns", "unknown"]),
    /** How discovery got here, one step a sentence. */
    foundBy: Strings,
    service: Service.optional(),
    /** Addresses of other Services that could be cluster DNS. A probe's resolv.conf decides. */
    rivalAddresses: Strings,
    workloads: z.array(Workload),
    pods: z.array(Pod),
    /** Pods that the Service selects although they are not DNS servers. */
    strangers: z.array(Pod),
    slices: z.array(Slice),
    config: Config,
  }),
  nodeCache: z
    .object({ workload: Workload, pods: z.array(Pod), addresses: Strings, config: Config })
    .optional(),
  network: z.object({
    cni: z.string().optional(),
    /** The DaemonSets of kube-proxy and the CNI. */
    workloads: z.array(Workload),
    /** Their pods, read only for nodes where a test failed. */
    pods: z.array(Pod),
    serviceRanges: Strings,
  }),
  services: z.object({
    newest: z.object({ ...Named, address: z.string(), createdAt: Time }).optional(),
    aliases: z.array(z.object({ ...Named, target: z.string() })),
    aliasCount: z.number(),
    /** Those that the names of a run mean, or may have meant. */
    related: z.array(KnownService).default([]),
  }),
  policies: z.array(Policy),
  namespaces: z.array(z.object({ name: z.string(), labels: Labels })),
  events: z.array(ClusterEvent),
  logs: z.array(Log),
  metrics: z.array(Metrics),
  gaps: z.array(Gap),
});
export type Snapshot = z.infer<typeof Snapshot>;
