import { join, quote } from "shlex";
import type { Check } from "./cell";
import { RANDOM_LABEL } from "./wire";

/** The dig image that the Kubernetes documentation uses for debugging DNS. */
const DIG_IMAGE = "registry.k8s.io/e2e-test-images/jessie-dnsutils:1.7";

type Query = Pick<Check, "protocol" | "question" | "target">;

/** Commands for people to copy. Every word that comes from the cluster is quoted for the shell. */
export class Commands {
  constructor(
    private readonly context: string,
    private readonly probeNamespace: string,
  ) {}

  kubectl(...args: string[]): string {
    return join(["kubectl", "--context", this.context, ...args]);
  }

  in(namespace: string, ...args: string[]): string {
    return this.kubectl("-n", namespace, ...args);
  }

  /** Runs a shell command in a throwaway pod on the node, which the restricted level admits. */
  onNode(node: string, command: string): string {
    const name = "dnstriage-check";
    const spec = {
      nodeName: node,
      tolerations: [{ operator: "Exists" }],
      securityContext: {
        runAsNonRoot: true,
        runAsUser: 65534,
        seccompProfile: { type: "RuntimeDefault" },
      },
      containers: [
        {
          name,
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } },
        },
      ],
    };
    const run = this.in(this.probeNamespace, "run", name, "--rm", "-i", "--restart=Never");
    const pod = `--image=${DIG_IMAGE} --override-type=strategic --overrides=${quote(JSON.stringify({ spec }))}`;
    return `${run} \\\n  ${pod} \\\n  --command -- ${command}`;
  }

  repeat(check: Query & { node: string }): string {
    return this.onNode(check.node, dig(check));
  }
}

export function dig({ protocol, question, target }: Query): string {
  const words = [
    "dig",
    ...(target.address ? [`@${target.address}`] : []),
    ...(target.port === 53 ? [] : ["-p", String(target.port)]),
    ...(protocol === "tcp" ? ["+tcp"] : []),
    ...(question.purpose === "user-name" && !question.edns && protocol === "udp"
      ? ["+noedns", "+ignore"]
      : []),
    "+tries=1",
    "+time=7",
  ];
  const random = question.name.startsWith(RANDOM_LABEL);
  const rest = quote(`${question.name.slice(random ? RANDOM_LABEL.length : 0)}.`);
  return `${join(words)} -q ${random ? "dnstriage-$RANDOM" : ""}${rest} -t ${question.type}`;
}
