import { kubectl } from "./lab";
import { appPod } from "./workloads";

/** How each founding incident is staged, and what the person on call has at hand to paste. */
export const STAGED = {
  "isolated-group": { fault: "group-isolation", paste: () => "" },
  "new-cluster": {
    fault: "proxy-rules-lost",
    async paste(create) {
      await create(appPod("busybox", "busybox:1.35"));
      const command = "nslookup -timeout=1 kubernetes.default";
      const { stdout } = await kubectl("exec", "busybox", "--", ...command.split(" ")).catch(
        (failed) => failed,
      );
      return `/ # ${command}\n${stdout}`;
    },
  },
  "flaky-alias": {
    fault: "upstream-flaky",
    paste: () =>
      "dial tcp: lookup db.default.svc.cluster.local on 10.96.0.10:53: server misbehaving",
  },
  "slice-event": {
    fault: "stale-endpoint",
    paste: () =>
      kubectl(
        "-n",
        "kube-system",
        "get",
        "events",
        "--field-selector",
        "metadata.name=kube-dns.conflict",
      ),
  },
};
