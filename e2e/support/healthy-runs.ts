import { expectHealthy } from "./faults";
import { kubectl } from "./lab";

/** Runs on a healthy cluster. Every fifth starts the moment that a CoreDNS rollout has finished. */
export async function expectHealthyRuns(server, runs) {
  for (let run = 1; run <= runs; run++) {
    if (run % 5 === 0) {
      await kubectl("-n", "kube-system", "rollout", "restart", "deployment/coredns");
      await kubectl(
        "-n",
        "kube-system",
        "rollout",
        "status",
        "deployment/coredns",
        "--timeout=90s",
      );
    }
    expectHealthy(await server.run());
  }
}
