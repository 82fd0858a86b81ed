import { gzipSync } from "node:zlib";
import type { DnsConfig } from "@/lib/model/investigation";
import type { Settings } from "@/lib/model/settings";
import { DEAF_VARIABLE, PLAN_VARIABLE, type Batch } from "./agent/protocol";
import { merge, parseOverlay } from "./overlay";

export const CONTAINER = "probe";
export const PROBE_LABEL = { key: "app.kubernetes.io/name", value: "dnstriage-probe" };
export const OWNER_LABEL = "dnstriage/owner";
export const DEADLINE_SECONDS = 20 * 60;

const AGENT_VARIABLE = "DNSTRIAGE_AGENT";

/** Kubernetes rewrites `$$` and `$(…)` in commands and variables. Base64 holds neither. */
const LOADER = `eval(require("zlib").gunzipSync(Buffer.from(process.env.${AGENT_VARIABLE},"base64")).toString())`;

/** What all probes of one process and context have in common. */
export interface Template extends Pick<Settings, "namespace" | "probeImage" | "overlay"> {
  owner: string;
  /** From `packAgent`. */
  agent: string;
  /** OpenShift assigns a user from the namespace's range, and refuses any other. */
  openShift: boolean;
  /** The resolver settings of the pod that probes stand in for. */
  dnsPolicy?: string;
  dnsConfig?: DnsConfig;
  hostNetwork?: boolean;
}

export interface Placement {
  name: string;
  node: string;
  /** Whose resolv.conf the pod gets: a workload's, or the node's own, as a DNS pod has. */
  resolver: "workload" | "node";
  /** Whether to allow port 53, which a user other than root can bind only through a sysctl. */
  lowPorts: boolean;
  /** Makes a one-shot pod, which runs these and reports in its termination message. */
  plan?: Batch[];
  /** Makes a one-shot pod that runs something other than the agent. */
  program?: { image: string; command: string[] };
}

export function packAgent(source: string): string {
  return gzipSync(source).toString("base64");
}

export function isOpenShift(apiGroups: string[]): boolean {
  return apiGroups.includes("security.openshift.io");
}

function networkOf(
  { dnsPolicy = "ClusterFirst", dnsConfig, hostNetwork }: Template,
  { resolver }: Placement,
): object {
  if (resolver === "node") return { dnsPolicy: "Default" };
  // On the host network, plain ClusterFirst gives the node's resolvers.
  const policy =
    hostNetwork && dnsPolicy === "ClusterFirst" ? "ClusterFirstWithHostNet" : dnsPolicy;
  return { dnsPolicy: policy, dnsConfig, hostNetwork };
}

function container(
  { probeImage, agent, hostNetwork }: Template,
  { plan, program }: Placement,
): object {
  const planned = plan && Buffer.from(JSON.stringify(plan)).toString("base64");
  return {
    name: CONTAINER,
    image: probeImage,
    imagePullPolicy: "IfNotPresent",
    command: ["node", "--max-old-space-size=32", "--max-semi-space-size=2", "-e", LOADER],
    env: [
      { name: AGENT_VARIABLE, value: agent },
      ...(planned ? [{ name: PLAN_VARIABLE, value: planned }] : []),
      ...(hostNetwork ? [{ name: DEAF_VARIABLE, value: "1" }] : []),
    ],
    // Input ends when we detach, so the agent exits even if we were killed.
    stdin: !plan && !program,
    stdinOnce: !plan && !program,
    terminationMessagePolicy: "FallbackToLogsOnError",
    // An omitted request defaults to the limit, and a full node would then refuse the pod.
    resources: { requests: { cpu: "0", memory: "0" }, limits: { memory: "64Mi" } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ["ALL"] },
    },
  };
}

export function probeManifest(template: Template, placement: Placement): object {
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      labels: {
        "sidecar.istio.io/inject": "false",
        "istio.io/dataplane-mode": "none",
        "kuma.io/sidecar-injection": "disabled",
      },
      annotations: {
        "linkerd.io/inject": "disabled",
        "consul.hashicorp.com/connect-inject": "false",
        "cluster-autoscaler.kubernetes.io/safe-to-evict": "true",
      },
    },
    spec: {
      nodeName: placement.node,
      tolerations: [{ operator: "Exists" }],
      restartPolicy: "Never",
      activeDeadlineSeconds: DEADLINE_SECONDS,
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      ...networkOf(template, placement),
      securityContext: {
        runAsNonRoot: true,
        ...(!template.openShift && { runAsUser: 65534, runAsGroup: 65534 }),
        seccompProfile: { type: "RuntimeDefault" },
        ...(placement.lowPorts &&
          !template.hostNetwork && {
            sysctls: [{ name: "net.ipv4.ip_unprivileged_port_start", value: "53" }],
          }),
      },
      containers: [container(template, placement)],
    },
  };
  // Clean-up finds probes by these, so no overlay may change them.
  const identity = {
    name: placement.name,
    namespace: template.namespace,
    labels: { [PROBE_LABEL.key]: PROBE_LABEL.value, [OWNER_LABEL]: template.owner },
  };
  // An overlay may name the agent's image and command, which are not those of another program.
  const { program } = placement;
  const last = {
    metadata: identity,
    spec: program ? { containers: [{ name: CONTAINER, ...program }] } : {},
  };
  return merge(merge(pod, parseOverlay(template.overlay, placement.node)), last) as object;
}
