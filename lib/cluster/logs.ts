import { isProblem, messageOf } from "@/lib/model/problem";
import { restartsOf } from "@/lib/model/pods";
import { redact } from "@/lib/model/redact";
import type { Log, Pod } from "@/lib/model/snapshot";
import type { Reader } from "./reader";

const MAX_PODS = 8;
const TAIL_LINES = 200;
const MAX_BYTES = 256 * 1024;
const MAX_LINE_LENGTH = 1000;

/** Logs come through the kubelet. When that cannot be reached, nothing else should wait 30 s. */
const TIMEOUT_MS = 2500;

export function parseLog(text: string): Log["lines"] {
  return text.split("\n").flatMap((line) => {
    const [, at = "", rest = ""] = /^(\d{4}-\d\d-\d\dT\S+) (.*)/s.exec(line) ?? [];
    if (Number.isNaN(Date.parse(at))) return [];
    return [
      { at: new Date(at).toISOString(), text: redact(rest.slice(0, MAX_LINE_LENGTH).trimEnd()) },
    ];
  });
}

async function readLog(
  reader: Reader,
  pod: Pod,
  container: string,
  previous: boolean,
): Promise<Log> {
  const { namespace, name } = pod;
  const log = { namespace, name, container, previous };
  try {
    const text = await reader.api.text(
      { resource: "pods", namespace, name, subresource: "log" },
      { container, previous, timestamps: true, tailLines: TAIL_LINES, limitBytes: MAX_BYTES },
      { timeoutMs: TIMEOUT_MS, length: MAX_BYTES },
    );
    return { ...log, lines: parseLog(text) };
  } catch (error) {
    if (isProblem(error, "api_forbidden")) reader.note("logs", error);
    const reason = isProblem(error, "api_timeout")
      ? `The kubelet on ${pod.node} sent no log within ${TIMEOUT_MS / 1000} s.`
      : messageOf(error);
    return { ...log, lines: [], error: reason };
  }
}

/** The pods most worth a closer look: on a suspect node, then unready, then restarted. */
export function worstFirst(pods: Pod[], suspectNodes: string[]): Pod[] {
  const trouble = (pod: Pod): number =>
    (suspectNodes.includes(pod.node ?? "") ? 4 : 0) +
    (pod.ready ? 0 : 2) +
    Math.sign(restartsOf(pod));
  return pods.toSorted((a, b) => trouble(b) - trouble(a)).slice(0, MAX_PODS);
}

/** The end of each container's log, and of its previous container's where there was one. */
export function readLogs(reader: Reader, pods: Pod[]): Promise<Log[]> {
  return Promise.all(
    pods.flatMap((pod) =>
      pod.containers
        .filter(({ state, lastExit }) => state !== "waiting" || lastExit)
        .flatMap(({ name, restarts }) =>
          (restarts > 0 ? [false, true] : [false]).map((previous) =>
            readLog(reader, pod, name, previous),
          ),
        ),
    ),
  );
}
