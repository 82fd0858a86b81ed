import { isLoopback, parseServer } from "@/lib/model/address";
import type { Check, Target } from "@/lib/model/cell";
import { defined, unique, uniqueBy } from "@/lib/model/lists";
import { isUnder } from "@/lib/model/names";
import { parseResolvConf, type Resolver } from "@/lib/model/resolver";
import type { Snapshot } from "@/lib/model/snapshot";
import { ANY_REPLY, checkOf, type Scope } from "./check";
import { randomUnder, stubZones } from "./names";

const SAMPLES = 4;
const MAX_PER_ZONE = 3;

/** A node's own resolvers, where its DNS pod's metrics name servers that the Corefile does not. */
export function resolverInMetrics({ dns, metrics }: Snapshot, node: string): Resolver | undefined {
  const written = dns.config.forwards
    .flatMap(({ to }) => to)
    .map((entry) => parseServer(entry.replace(/^\w+:\/\//, ""))?.address);
  const nameservers = metrics
    .filter(({ pod }) => dns.pods.some((each) => each.name === pod && each.node === node))
    .flatMap(({ upstreams }) => defined(upstreams.map(parseServer)))
    .filter(({ address, port }) => port === 53 && !written.includes(address))
    .map(({ address }) => address);
  return nameservers.length > 0
    ? { ...parseResolvConf(""), nameservers: unique(nameservers) }
    : undefined;
}

/** The servers that a DNS pod would forward the name to. */
export function upstreamsFor(
  { snapshot }: Scope,
  name: string,
  hostResolver: Resolver | undefined,
): Target[] {
  const [forward] = snapshot.dns.config.forwards
    .filter(({ zone }) => isUnder(name, zone))
    .sort((a, b) => b.zone.length - a.zone.length);
  const written = (forward?.to ?? ["/etc/resolv.conf"]).flatMap((entry) =>
    entry === "/etc/resolv.conf" ? (hostResolver?.nameservers ?? []) : [entry],
  );
  // Upstreams over TLS do not parse, and a loopback address would be the probe itself.
  return defined(written.map((entry) => parseServer(entry.replace(/^dns:\/\//, ""))))
    .filter(({ address }) => !isLoopback(address))
    .slice(0, MAX_PER_ZONE)
    .map((server) => ({ kind: "upstream", ...server }));
}

/** Asks each upstream directly, from a node where a DNS pod would ask it. */
export function planUpstreams(
  scope: Scope,
  node: string,
  hostResolver: Resolver | undefined,
): Check[] {
  const questions = stubZones(scope).map(({ zone }) => randomUnder(zone, "forward-zone"));
  if (scope.outsideName) questions.push(randomUnder(scope.outsideName, "outside-name"));
  const checks = questions.flatMap((question) =>
    upstreamsFor(scope, question.name, hostResolver).map((target) =>
      checkOf({ node, target, question, expected: { outcomes: ANY_REPLY }, samples: SAMPLES }),
    ),
  );
  return uniqueBy(checks, ({ id }) => id);
}
