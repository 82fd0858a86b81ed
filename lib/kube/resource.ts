const GROUPS = {
  configmaps: "",
  events: "",
  namespaces: "",
  nodes: "",
  pods: "",
  services: "",
  daemonsets: "apps",
  deployments: "apps",
  endpointslices: "discovery.k8s.io",
  networkpolicies: "networking.k8s.io",
  servicecidrs: "networking.k8s.io",
} as const;

/** Everything that dnstriage can address. Secrets are not among them. */
export interface Resource {
  resource: keyof typeof GROUPS;
  namespace?: string;
  name?: string;
  subresource?: "log" | "attach" | "exec" | "proxy/metrics";
}

export function pathOf({ resource, namespace, name, subresource }: Resource): string {
  const group = GROUPS[resource];
  return [
    group ? `/apis/${group}/v1` : "/api/v1",
    namespace && `namespaces/${encodeURIComponent(namespace)}`,
    resource,
    name && encodeURIComponent(name),
    subresource,
  ]
    .filter(Boolean)
    .join("/");
}

/** The permission that a call needs, in the words of a Role: "list pods in namespace dns". */
export function permissionFor(
  verb: string,
  { resource, namespace, subresource }: Resource,
): string {
  const group = GROUPS[resource];
  const what = `${resource}${group && `.${group}`}${subresource ? `/${subresource.split("/")[0]}` : ""}`;
  return `${verb} ${what} ${namespace ? `in namespace ${namespace}` : "across the cluster"}`;
}

export function groupOf(resource: Resource["resource"]): string {
  return GROUPS[resource];
}
