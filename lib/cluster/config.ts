import { posix } from "node:path";
import { z } from "zod";
import { defined, unique } from "@/lib/model/lists";
import { isProblem } from "@/lib/model/problem";
import { redactConfig } from "@/lib/model/redact";
import type { Config, ConfigFile } from "@/lib/model/snapshot";
import { expandImports } from "./corefile-imports";
import { meaningOf } from "./corefile-meaning";
import { KUBE_DNS_KEYS, kubeDnsMeaning } from "./kube-dns-config";
import { listOrNone, optionalText } from "@/lib/kube/objects/meta";
import type { PodSpec } from "@/lib/kube/objects/pod";
import type { Reader } from "./reader";
import { flagOf, softwareOf } from "./recognise";

const MAX_FILE_LENGTH = 64 * 1024;
const NO_CONFIG = { files: [], domains: [], ports: [], forwards: [], binds: [] };

const ConfigMap = z.object({
  metadata: z.object({ managedFields: listOrNone(z.object({ time: optionalText })) }),
  data: z.record(z.string(), z.string()).default({}),
});

type Mounted = Omit<ConfigFile, "role"> & { path: string };

/** Every ConfigMap key that the pod mounts, at the path where its containers see it. */
async function mountedFiles(reader: Reader, namespace: string, spec: PodSpec): Promise<Mounted[]> {
  const sources = spec.volumes.flatMap(({ name: volume, configMap, projected }) =>
    defined([configMap, ...(projected?.sources ?? []).map((source) => source.configMap)])
      // Every pod with a token mounts the cluster's CA, which is no DNS configuration.
      .filter(({ name }) => !name.endsWith("-ca.crt"))
      .map((source) => ({ volume, ...source })),
  );
  const mounts = spec.containers.flatMap((container) => container.volumeMounts);

  const files = sources.map(async ({ volume, name, items }) => {
    const found = await reader.api
      .get({ resource: "configmaps", namespace, name }, ConfigMap)
      .catch((error: unknown) => {
        // A custom ConfigMap is optional, and usually absent.
        if (!isProblem(error, "api_not_found")) reader.note("config", error);
      });
    if (!found) return [];
    const changedAt = defined(found.metadata.managedFields.map(({ time }) => time))
      .sort()
      .at(-1);
    return Object.entries(found.data).flatMap(([key, text]) => {
      const file = items.length > 0 ? items.find((item) => item.key === key)?.path : key;
      if (!file) return [];
      const paths = mounts
        .filter(({ name, subPath }) => name === volume && (!subPath || subPath === file))
        .map(({ mountPath, subPath }) => posix.join(mountPath, subPath ? "" : file));
      return unique(paths).map((path) => ({
        namespace,
        configMap: name,
        key,
        text,
        changedAt,
        path,
      }));
    });
  });
  return (await Promise.all(files)).flat();
}

function forSnapshot(file: Mounted, role: ConfigFile["role"], syntaxError?: string): ConfigFile {
  const { namespace, configMap, key, changedAt } = file;
  const text = redactConfig(file.text.slice(0, MAX_FILE_LENGTH));
  return { namespace, configMap, key, role, text, changedAt, syntaxError };
}

/** Follows `-conf` through the pod's mounts to the Corefile, and on to what it imports. */
export async function readConfig(
  reader: Reader,
  namespace: string,
  spec: PodSpec | undefined,
): Promise<Config & { binds: string[] }> {
  if (!spec) return NO_CONFIG;
  const mounted = await mountedFiles(reader, namespace, spec);

  if (softwareOf(spec) === "kube-dns") {
    const files = defined(KUBE_DNS_KEYS.map((key) => mounted.find((file) => file.key === key)));
    return {
      ...kubeDnsMeaning(spec, (key) => files.find((file) => file.key === key)?.text),
      files: files.map((file) => forSnapshot(file, "other")),
      binds: [],
    };
  }

  const flags = defined(spec.containers.map((container) => flagOf(container, "conf")));
  // The node cache writes its Corefile at start-up, from a template mounted under another path.
  const root =
    mounted.find(({ path }) => flags.includes(path)) ??
    mounted.find(({ key }) => key === "Corefile");
  if (!root) return NO_CONFIG;

  const { servers, used } = expandImports(
    root.path,
    new Map(mounted.map(({ path, text }) => [path, text])),
  );
  const files = [...used].flatMap(([path, syntaxError]) => {
    const file = mounted.find((each) => each.path === path);
    return file ? [forSnapshot(file, path === root.path ? "corefile" : "import", syntaxError)] : [];
  });
  return { ...meaningOf(servers), files };
}
