import { readFileSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import type { Cluster, Context, User } from "@kubernetes/client-node";
import { parse } from "yaml";
import { z } from "zod";
import { messageOf, Problem } from "@/lib/model/problem";
import { listOrNone, optionalText } from "./objects/meta";

// The library's own reader drops tokenFile and as-groups, and refuses a file for one entry that it dislikes.

/** YAML reads a name such as 2024 as a number. */
const Name = z.coerce.string();

const Exec = z.object({
  apiVersion: z.string(),
  command: z.string(),
  args: listOrNone(Name),
  env: listOrNone(z.object({ name: z.string(), value: Name })),
  provideClusterInfo: z.boolean().nullish(),
  installHint: optionalText,
});
export type Exec = z.infer<typeof Exec>;

export interface FullUser extends User {
  plugin?: Exec;
  tokenFile?: string;
  impersonateGroups?: string[];
  impersonateUid?: string;
}

const ClusterEntry = z.object({
  server: optionalText,
  "certificate-authority": optionalText,
  "certificate-authority-data": optionalText,
  "insecure-skip-tls-verify": z.boolean().nullish(),
  "tls-server-name": optionalText,
  "proxy-url": optionalText,
});

const UserEntry = z.object({
  token: optionalText,
  tokenFile: optionalText,
  "client-certificate": optionalText,
  "client-certificate-data": optionalText,
  "client-key": optionalText,
  "client-key-data": optionalText,
  username: optionalText,
  password: optionalText,
  as: optionalText,
  "as-groups": z.array(z.string()).nullish(),
  "as-uid": optionalText,
  "auth-provider": z.unknown().optional(),
  exec: Exec.nullish(),
});

const ContextEntry = z.object({
  cluster: Name.default(""),
  user: Name.default(""),
  namespace: optionalText,
});

const File = z.object({
  "current-context": Name.nullish(),
  clusters: listOrNone(z.object({ name: Name, cluster: ClusterEntry.nullish() })),
  users: listOrNone(z.object({ name: Name, user: UserEntry.nullish() })),
  contexts: listOrNone(z.object({ name: Name, context: ContextEntry.nullish() })),
});

export interface KubeconfigFile {
  clusters: Cluster[];
  users: FullUser[];
  contexts: Context[];
  currentContext: string;
}

function parsed(file: string): z.infer<typeof File> {
  try {
    return File.parse(parse(readFileSync(file, "utf8"), { logLevel: "error", merge: true }) ?? {});
  } catch (error) {
    // A YAML error goes on to quote the lines around it, which may hold a token.
    const reason =
      error instanceof z.ZodError
        ? `${error.issues[0]?.path.join(".")} ${error.issues[0]?.message}`.trim()
        : messageOf(error).split("\n")[0];
    throw new Problem(
      "bad_kubeconfig",
      `The kubeconfig ${file} cannot be read: ${reason}`,
      "Check it with `kubectl config view`.",
    );
  }
}

/** Paths count from the file's own folder. So does a plugin's command, if it has a folder in it. */
export function readKubeconfigFile(file: string): KubeconfigFile {
  const { clusters, users, contexts, "current-context": current } = parsed(file);
  const path = (relative?: string): string | undefined =>
    relative && resolve(dirname(file), relative);
  return {
    currentContext: current ?? "",
    contexts: contexts.map(({ name, context }) => ({ name, cluster: "", user: "", ...context })),
    clusters: clusters.map(({ name, cluster }) => ({
      name,
      server: (cluster?.server ?? "").trim().replace(/^(?!https?:\/\/|$)/i, "https://"),
      caFile: path(cluster?.["certificate-authority"]),
      caData: cluster?.["certificate-authority-data"],
      // The library allows plain HTTP, as to `kubectl proxy`, only with this.
      skipTLSVerify: Boolean(
        cluster?.["insecure-skip-tls-verify"] ?? cluster?.server?.startsWith("http:"),
      ),
      tlsServerName: cluster?.["tls-server-name"],
      proxyUrl: cluster?.["proxy-url"],
    })),
    users: users.map(({ name, user }) => ({
      name,
      token: user?.token,
      tokenFile: path(user?.tokenFile),
      certFile: path(user?.["client-certificate"]),
      certData: user?.["client-certificate-data"],
      keyFile: path(user?.["client-key"]),
      keyData: user?.["client-key-data"],
      username: user?.username,
      password: user?.password,
      impersonateUser: user?.as,
      impersonateGroups: user?.["as-groups"] ?? undefined,
      impersonateUid: user?.["as-uid"],
      authProvider: user?.["auth-provider"],
      plugin: user?.exec
        ? {
            ...user.exec,
            command: user.exec.command.includes(sep)
              ? resolve(dirname(file), user.exec.command)
              : user.exec.command,
          }
        : undefined,
    })),
  };
}
