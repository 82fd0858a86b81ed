import { isLoopback, parseServer } from "@/lib/model/address";
import type { Check } from "@/lib/model/cell";
import { defined, uniqueBy } from "@/lib/model/lists";
import type { Resolver } from "@/lib/model/resolver";
import { ANY_REPLY, checkOf, type Scope } from "./check";
import { randomUnder, stubZones } from "./names";

const SAMPLES = 4;
const MAX_PER_ZONE = 3;

/** Asks each upstream directly, from a node where a DNS pod would ask it. */
export function planUpstreams(
  scope: Scope,
  node: string,
  hostResolver: Resolver | undefined,
): Check[] {
  const root = scope.snapshot.dns.config.forwards.find(({ zone }) => zone === ".");
  const zones = stubZones(scope).map(({ zone, to }) => ({
    question: randomUnder(zone, "forward-zone"),
    to,
  }));
  if (scope.outsideName) {
    zones.push({
      question: randomUnder(scope.outsideName, "outside-name"),
      to: root?.to ?? ["/etc/resolv.conf"],
    });
  }

  const checks = zones.flatMap(({ question, to }) => {
    const written = to.flatMap((entry) =>
      entry === "/etc/resolv.conf" ? (hostResolver?.nameservers ?? []) : [entry],
    );
    // Upstreams over TLS do not parse, and a loopback address would be the probe itself.
    const servers = defined(written.map((entry) => parseServer(entry.replace(/^dns:\/\//, ""))))
      .filter(({ address }) => !isLoopback(address))
      .slice(0, MAX_PER_ZONE);
    return servers.map((server) =>
      checkOf({
        node,
        target: { kind: "upstream", ...server },
        question,
        expected: { outcomes: ANY_REPLY },
        samples: SAMPLES,
      }),
    );
  });
  return uniqueBy(checks, ({ id }) => id);
}
