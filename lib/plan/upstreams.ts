import { isLoopback, parseServer } from "@/lib/model/address";
import type { Check, Target } from "@/lib/model/cell";
import { defined, uniqueBy } from "@/lib/model/lists";
import { isUnder } from "@/lib/model/names";
import type { Resolver } from "@/lib/model/resolver";
import { ANY_REPLY, checkOf, type Scope } from "./check";
import { randomUnder, stubZones } from "./names";

const SAMPLES = 4;
const MAX_PER_ZONE = 3;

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
