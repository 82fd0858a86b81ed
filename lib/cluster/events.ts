import { uniqueBy } from "@/lib/model/lists";
import type { ClusterEvent } from "@/lib/model/snapshot";
import { EventObject } from "@/lib/kube/objects/event";
import type { Reader } from "./reader";

const MAX_EVENTS = 200;

/** Raised on nodes and on pods anywhere, when the kubelet cannot write a proper resolv.conf. */
const KUBELET_REASONS = ["MissingClusterDNS", "DNSConfigForming", "CheckLimitsForResolvConf"];

/** Events in the DNS namespace, and the kubelet's DNS events from every namespace. */
export async function listEvents(reader: Reader, namespace: string): Promise<ClusterEvent[]> {
  const lists = await Promise.all([
    reader.list("events", { resource: "events", namespace }, EventObject),
    ...KUBELET_REASONS.map((reason) =>
      reader.list("events", { resource: "events" }, EventObject, {
        fieldSelector: `reason=${reason}`,
      }),
    ),
  ]);
  return uniqueBy(lists.flat(), ({ id }) => id);
}

/** Keeps those about DNS, newest first. A name's prefix also finds pods that are already gone. */
export function eventsAbout(events: ClusterEvent[], names: string[]): ClusterEvent[] {
  const isOurs = ({ object, reason }: ClusterEvent): boolean =>
    KUBELET_REASONS.includes(reason) ||
    names.some((name) => object.name === name || object.name.startsWith(`${name}-`));
  return events
    .filter(isOurs)
    .sort((a, b) => Date.parse(b.lastSeen) - Date.parse(a.lastSeen))
    .slice(0, MAX_EVENTS);
}
