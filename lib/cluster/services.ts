import { spread } from "@/lib/model/lists";
import type { Snapshot } from "@/lib/model/snapshot";
import type { ServiceObject } from "@/lib/kube/objects/service";

const MAX_ALIASES = 20;

/** What tests need from all Services: the newest, which a stale replica lacks, and the aliases. */
export function summariseServices(services: ServiceObject[]): Snapshot["services"] {
  const [newest] = services
    .flatMap(({ service: { namespace, name, addresses }, createdAt }) =>
      addresses[0] ? [{ namespace, name, address: addresses[0], createdAt }] : [],
    )
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  const aliases = services.flatMap(({ service: { namespace, name }, externalName }) =>
    externalName ? [{ namespace, name, target: externalName }] : [],
  );
  return { newest, aliases: spread(aliases, MAX_ALIASES), aliasCount: aliases.length };
}
