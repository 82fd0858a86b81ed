import { execFile } from "node:child_process";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { ADMIN, TOOLS } from "../support/lab";

// The baseline: the best that a person could script, with a dnsutils DaemonSet and `dig -f`.

export const SCRIPT_QUERIES = 4 * 4 * 33;

/** kubectl itself, without the lab's wrapper, whose start would count against the baseline. */
export function kubectl(args, input = "") {
  return new Promise((resolve, reject) => {
    const done = (error, stdout) => (error ? reject(error) : resolve(stdout));
    execFile(
      join(TOOLS, "bin/kubectl"),
      ["--kubeconfig", ADMIN, ...args],
      { maxBuffer: 2 ** 29 },
      done,
    ).stdin.end(input);
  });
}

const labels = { app: "dnsutils" };
const DAEMON_SET = JSON.stringify({
  apiVersion: "apps/v1",
  kind: "DaemonSet",
  metadata: { name: "dnsutils" },
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        terminationGracePeriodSeconds: 0,
        containers: [
          {
            name: "dig",
            image: "registry.k8s.io/e2e-test-images/jessie-dnsutils:1.7",
            command: ["sleep", "3600"],
          },
        ],
      },
    },
  },
});

async function words(...args) {
  return (await kubectl(args)).trim().split(/\s+/);
}

export async function startScript() {
  await kubectl(["apply", "-f", "-"], DAEMON_SET);
  await kubectl(["rollout", "status", "daemonset/dnsutils"]);
}

/** Looks up pods and addresses, which is not timed, and gives the run. */
export async function prepareScript() {
  const pods = await words("get", "pods", "-l", "app=dnsutils", "-o", "name");
  const addresses = await words(
    "-n",
    "kube-system",
    "get",
    "services,pods",
    "-l",
    "k8s-app=kube-dns",
    "-o",
    "jsonpath={..clusterIP} {..podIP}",
  );
  const queries = ["", ...addresses.map((address) => `@${address}`)].flatMap((server) =>
    [...Array(33).keys()].map(
      (n) =>
        `${server} +short +tries=1 +time=2 ${n < 3 ? "+tcp" : ""} kubernetes.default.svc.cluster.local\n`,
    ),
  );
  return async () => {
    const outputs = await Promise.all(
      pods.map((pod) => kubectl(["exec", "-i", pod, "--", "dig", "-f", "-"], queries.join(""))),
    );
    expect(outputs.join("").trim().split("\n")).toHaveLength(SCRIPT_QUERIES);
  };
}

export function removeScript() {
  return kubectl(["delete", "daemonset/dnsutils", "--cascade=foreground"]);
}
