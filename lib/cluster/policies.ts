import { z } from "zod";
import { defined, unique } from "@/lib/model/lists";
import type { Snapshot } from "@/lib/model/snapshot";
import { Meta } from "@/lib/kube/objects/meta";
import { PolicyObject } from "@/lib/kube/objects/policy";
import type { Reader } from "./reader";

const Namespace = z.object({ metadata: Meta });

/** The NetworkPolicies of these namespaces, and the namespace labels that their rules may select. */
export async function readPolicies(
  reader: Reader,
  wanted: string[],
): Promise<Pick<Snapshot, "policies" | "namespaces">> {
  const names = unique(wanted);
  const lists = await Promise.all(
    names.map((namespace) =>
      reader.list("policies", { resource: "networkpolicies", namespace }, PolicyObject),
    ),
  );
  const policies = lists.flat();
  if (policies.length === 0) return { policies, namespaces: [] };

  const namespaces = await Promise.all(
    names.map((name) =>
      reader.api.get({ resource: "namespaces", name }, Namespace).then(
        ({ metadata }) => ({ name, labels: metadata.labels }),
        (error: unknown) => void reader.note("policies", error),
      ),
    ),
  );
  return { policies, namespaces: defined(namespaces) };
}
