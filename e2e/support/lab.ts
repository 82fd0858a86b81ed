import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";

export const ROOT = join(import.meta.dirname, "../..");
const STATE = process.env.LAB_STATE ?? "/var/tmp/dnslab";
export const TOOLS = process.env.LAB_TOOLS ?? "/opt/dnslab-tools";
export const ADMIN = join(STATE, "kubeconfig");
export const GUEST = join(STATE, "kubeconfig-guest");
export const NODES = ["node1", "node2", "node3", "node4"];

export const exec = promisify(execFile);

export async function lab(...args) {
  return (await exec(join(ROOT, "e2e/lab/lab"), args)).stdout;
}

export function kubectl(...args) {
  return lab("kubectl", ...args);
}

export async function apply(manifest) {
  const running = exec(join(ROOT, "e2e/lab/lab"), ["kubectl", "apply", "-f", "-"]);
  running.child.stdin.end(typeof manifest === "string" ? manifest : JSON.stringify(manifest));
  await running;
}

export async function probePods() {
  const selector = "app.kubernetes.io/name=dnstriage-probe";
  return JSON.parse(await kubectl("get", "pods", "-A", "-l", selector, "-o", "json")).items;
}

/** Runs a command as someone would who copied it from a finding. */
export function shell(command) {
  return exec("bash", ["-c", command], {
    // With no HOME, kubectl writes its cache into the working directory.
    env: { KUBECONFIG: ADMIN, HOME: STATE, PATH: `${TOOLS}/bin:${process.env.PATH}` },
  });
}
