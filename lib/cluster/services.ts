import type { Api } from "@/lib/kube/api";
import { SliceObject, type ServiceObject } from "@/lib/kube/objects/service";
import { defined, spread, unique } from "@/lib/model/lists";
import { isNear, serviceNameIn } from "@/lib/model/services";
import type { KnownService, Service, Slice, Snapshot } from "@/lib/model/snapshot";

const MAX_ALIASES = 20;

/** What tests need from all Services: the newest, which a stale replica lacks, and the aliases. */
export function summariseServices(
  services: ServiceObject[],
  typed: string[],
): Omit<Snapshot["services"], "related"> {
  const [newest] = services
    .flatMap(({ service: { namespace, name, addresses }, createdAt }) =>
      addresses[0] ? [{ namespace, name, address: addresses[0], createdAt }] : [],
    )
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  const aliases = services.flatMap(({ service: { namespace, name }, externalName }) =>
    externalName ? [{ namespace, name, target: externalName }] : [],
  );
  const asked = aliases
    .filter(({ name }) => typed.some((each) => serviceNameIn(each)?.name === name))
    .slice(0, MAX_ALIASES);
  return {
    newest,
    aliases: unique([...asked, ...spread(aliases, MAX_ALIASES)]),
    aliasCount: aliases.length,
  };
}

const MAX_RELATED = 40;

/** The Services that typed names mean, or may have meant. Exact names come first, so that they are kept. */
export async function relatedServices(
  api: Api,
  services: ServiceObject[],
  typed: string[],
): Promise<KnownService[]> {
  const wanted = defined(typed.map(serviceNameIn)).map(({ name }) => name);
  const exact = services.filter(({ service }) => wanted.includes(service.name));
  const near = services.filter(({ service }) => wanted.some((name) => isNear(name, service.name)));
  return Promise.all(
    unique([...exact, ...near])
      .slice(0, MAX_RELATED)
      .map(async (object) => {
        const { namespace, name, addresses } = object.service;
        const headless = addresses.length === 0 && !object.externalName && exact.includes(object);
        const slices = headless
          ? await readSlices(api, object.service).catch(() => undefined)
          : undefined;
        const readyEndpoints = slices
          ?.flatMap(({ endpoints }) => endpoints)
          .filter(({ ready }) => ready).length;
        return { namespace, name, addresses, externalName: object.externalName, readyEndpoints };
      }),
  );
}

export function readSlices(api: Api, { namespace, name }: Service): Promise<Slice[]> {
  return api.list({ resource: "endpointslices", namespace }, SliceObject, {
    labelSelector: `kubernetes.io/service-name=${name}`,
  });
}
