import type { Report } from "@/lib/model/report";
import type { Pod } from "@/lib/model/snapshot";

/** A container that fails often leaves the end of its log as its termination message. */
function withoutExitMessages(pods: Pod[]): Pod[] {
  return pods.map((pod) => ({
    ...pod,
    containers: pod.containers.map((container) => ({
      ...container,
      lastExit: container.lastExit && { ...container.lastExit, message: undefined },
    })),
  }));
}

/** The report without log lines, quotes from them, and the text that was pasted to start it. */
export function withoutLogs(report: Report): Report {
  const { snapshot } = report;
  const { dns, network, nodeCache } = snapshot;
  const error = "Logs were left out of this copy.";
  return {
    ...report,
    request: { ...report.request, paste: undefined },
    findings: report.findings.map((finding) => ({
      ...finding,
      evidence: finding.evidence.map((each) =>
        each.ref.kind === "log" || each.ref.kind === "pod" ? { ...each, quote: undefined } : each,
      ),
    })),
    snapshot: {
      ...snapshot,
      logs: snapshot.logs.map((log) => ({ ...log, lines: [], error })),
      dns: {
        ...dns,
        pods: withoutExitMessages(dns.pods),
        strangers: withoutExitMessages(dns.strangers),
      },
      network: { ...network, pods: withoutExitMessages(network.pods) },
      nodeCache: nodeCache && { ...nodeCache, pods: withoutExitMessages(nodeCache.pods) },
    },
  };
}
