import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { unique, uniqueBy } from "@/lib/model/lists";
import { messageOf, Problem } from "@/lib/model/problem";
import { listOf } from "@/lib/model/words";

function readFile(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // A YAML error goes on to quote the lines around it, which may hold a token.
    const [reason] = messageOf(error).split("\n");
    throw new Problem(
      "bad_kubeconfig",
      `The kubeconfig ${file} cannot be read: ${reason}`,
      "Check it with `kubectl config view`.",
    );
  }
  return config;
}

const SERVICE_ACCOUNT_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token";

/** In a pod, the kubelet gives the API server by address, so this works while cluster DNS is down. */
function fromServiceAccount(name: string): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster();
  config.contexts = config.contexts.map((context) => ({ ...context, name }));
  config.setCurrentContext(name);
  return config;
}

/** Finds and merges kubeconfig files as kubectl does: the first to set a name wins. */
export function loadKubeconfig(
  explicitFile: string | undefined,
  nameInCluster = "in-cluster",
): KubeConfig {
  const fromEnvironment = process.env.KUBECONFIG || join(homedir(), ".kube", "config");
  const wanted = explicitFile ? [explicitFile] : unique(fromEnvironment.split(delimiter));
  const files = wanted.filter((file) => existsSync(file)).map(readFile);
  const inPod = process.env.KUBERNETES_SERVICE_HOST && existsSync(SERVICE_ACCOUNT_TOKEN);
  if (files.length === 0 && inPod && !explicitFile) return fromServiceAccount(nameInCluster);
  if (files.length === 0) {
    throw new Problem(
      "no_kubeconfig",
      `No kubeconfig was found at ${listOf(wanted.filter(Boolean))}.`,
      "Pass --kubeconfig FILE, set KUBECONFIG, or create ~/.kube/config with your provider's tool.",
    );
  }
  const merge = <T extends { name: string }>(part: (file: KubeConfig) => T[]): T[] =>
    uniqueBy(files.flatMap(part), (entry) => entry.name);
  const merged = new KubeConfig();
  merged.loadFromOptions({
    clusters: merge((file) => file.clusters),
    users: merge((file) => file.users),
    contexts: merge((file) => file.contexts),
    currentContext: files.find((file) => file.currentContext)?.currentContext ?? "",
  });
  return merged;
}

/** Points `config` at the named context, or checks its current one. */
export function selectContext(config: KubeConfig, name = config.currentContext): KubeConfig {
  if (!config.getContextObject(name)) {
    const names = config.contexts.map((context) => context.name);
    throw new Problem(
      "unknown_context",
      name ? `The kubeconfig has no context "${name}".` : "The kubeconfig has no current context.",
      names.length > 0
        ? `Choose one of: ${listOf(names, 10)}.`
        : "Add one with your provider's tool.",
    );
  }
  config.setCurrentContext(name);
  if (!URL.canParse(config.getCurrentCluster()?.server ?? "")) {
    throw new Problem(
      "bad_kubeconfig",
      `The context "${name}" names no cluster with a valid server address.`,
      "Check it with `kubectl config view --minify`.",
    );
  }
  return config;
}
