import type { Api } from "@/lib/kube/api";
import { PodObject } from "@/lib/kube/objects/pod";
import { secondsBetween } from "@/lib/model/words";
import { OWNER_LABEL, PROBE_LABEL } from "./manifest";
import { probeContainer } from "./pod-status";

/** The owner of a pod that ended with something to say reads it within a second or two. */
const UNREAD_SECONDS = 60;

/** Deletes finished probes that a killed process left behind. A live probe may be in use, and stays. */
export async function sweep(api: Api, namespace: string): Promise<void> {
  const objects = await api.list({ resource: "pods", namespace }, PodObject, {
    labelSelector: `${PROBE_LABEL.key}=${PROBE_LABEL.value},${OWNER_LABEL}`,
  });
  const finished = objects
    .map(({ pod }) => pod)
    .filter((pod) => pod.phase === "Succeeded" || pod.phase === "Failed")
    .filter((pod) => {
      const exit = probeContainer(pod)?.lastExit;
      const hasNews = Boolean(exit?.message ?? pod.message);
      return !hasNews || secondsBetween(exit?.at ?? pod.createdAt, api.now()) > UNREAD_SECONDS;
    });
  await Promise.allSettled(finished.map(({ name }) => api.deletePod(namespace, name)));
}
