import { z } from "zod";
import { withoutDot } from "@/lib/model/names";
import type { Config } from "@/lib/model/snapshot";
import { defined } from "@/lib/model/lists";
import type { PodSpec } from "@/lib/kube/objects/pod";
import { flagOf } from "./recognise";

export const KUBE_DNS_KEYS = ["stubDomains", "upstreamNameservers"];

const Servers = z.array(z.string());

function parsed<T>(schema: z.ZodType<T>, json: string | undefined): T | undefined {
  try {
    return schema.parse(JSON.parse(json ?? ""));
  } catch {
    // kube-dns ignores a value that it cannot read, and so do we.
    return undefined;
  }
}

/** kube-dns has no Corefile: the domain is a flag, and forwarders are JSON in its ConfigMap. */
export function kubeDnsMeaning(
  spec: PodSpec,
  valueOf: (key: string) => string | undefined,
): Omit<Config, "files"> {
  const stubs = parsed(z.record(z.string(), Servers), valueOf("stubDomains")) ?? {};
  const upstreams = parsed(Servers, valueOf("upstreamNameservers")) ?? [];
  return {
    domains: defined(spec.containers.map((each) => flagOf(each, "domain"))).map(withoutDot),
    ports: [53],
    forwards: [
      { zone: ".", to: upstreams.length > 0 ? upstreams : ["/etc/resolv.conf"] },
      ...Object.entries(stubs).map(([zone, to]) => ({ zone: withoutDot(zone), to })),
    ],
  };
}
