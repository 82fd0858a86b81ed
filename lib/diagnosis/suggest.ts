import { qualified } from "@/lib/model/pods";
import { isNear, serviceNameIn } from "@/lib/model/services";
import type { KnownService } from "@/lib/model/snapshot";
import type { Facts } from "./facts";

export interface Suggestion {
  service: KnownService;
  /** The name to use in its place, which works from any namespace. */
  name: string;
  why: string;
}

/** The Service that a name most likely meant: the same name anywhere, then a near one here, then a near one anywhere. */
export function suggestionFor({ snapshot, run }: Facts, typed: string): Suggestion | undefined {
  const meant = serviceNameIn(typed);
  if (!meant) return undefined;
  const namespace = meant.namespace ?? run.setup.namespace;
  const distanceOf = (service: KnownService): number =>
    (service.name === meant.name ? 0 : 4) +
    (service.namespace === namespace ? 0 : isNear(namespace, service.namespace) ? 1 : 2);
  const [service] = snapshot.services.related
    .filter(({ name }) => isNear(meant.name, name))
    .sort((a, b) => distanceOf(a) - distanceOf(b));
  if (!service) return undefined;
  const elsewhere = service.name === meant.name && service.namespace !== namespace;
  return {
    service,
    name: `${service.name}.${service.namespace}`,
    why: elsewhere
      ? `Service ${service.name} is in namespace ${service.namespace}, not in ${namespace}.`
      : `There is a Service ${qualified(service)}.`,
  };
}
