import { inRange } from "@/lib/model/address";
import { failedIn, isFailing } from "@/lib/model/cell";
import type { Evidence, Step } from "@/lib/model/finding";
import { sum, unique } from "@/lib/model/lists";
import { isUnder } from "@/lib/model/names";
import { DEFAULT_OUTSIDE_NAME } from "@/lib/model/settings";
import type { Pod } from "@/lib/model/snapshot";
import { listOf } from "@/lib/model/words";
import { editConfigStep, firewallOf, providerOf } from "../../advice";
import type { Draft } from "../../cause";
import {
  failureRate,
  fromCells,
  fromConfig,
  nodesOf,
  percent,
  repeatStep,
  whichReplicas,
  who,
} from "../../evidence";
import type { Facts } from "../../facts";
import { alsoUpstream, replicasAtLimit } from "../../forwarded";
import { isOk } from "../../health";
import { fromLines, recentLines } from "../../logs";

import { askedDirectly, failingReplicas, upstreamsOf } from "./readings";
import { pastTheCache } from "./typed-zones";

function failedPulls({ run }: Facts): Evidence[] {
  return run.nodes
    .filter(({ reason = "" }) => /Image.*lookup .*(timeout|server misbehaving)/s.test(reason))
    .slice(0, 1)
    .map(({ name, reason }) => ({
      text: `${name} itself could not resolve a registry:`,
      quote: reason,
      ref: { kind: "node", id: name },
    }));
}

function fixFor(
  facts: Facts,
  upstreams: string[],
  noForwarder: boolean,
  pod: Pod | undefined,
): Step[] {
  if (noForwarder)
    return [editConfigStep(facts, "Add `forward . /etc/resolv.conf` to the root server block.")];
  const ranges = [
    ...facts.snapshot.network.serviceRanges,
    ...facts.snapshot.nodes.flatMap(({ podRanges }) => podRanges),
  ];
  const shadowed = upstreams.find((address) => ranges.some((range) => inRange(address, range)));
  return [
    ...(shadowed
      ? [
          {
            text: `${shadowed} lies inside the cluster's pod or Service range, so queries to it never leave the cluster. Unless it is meant to be a pod or Service, use another upstream or range.`,
          },
        ]
      : []),
    {
      text: `Check that the upstream is up, and that ${pod ? `pods on ${pod.node}` : "the DNS pods"} may reach it on UDP and TCP port 53: routes, masquerading, egress policies, and ${firewallOf(facts)}.`,
    },
    editConfigStep(facts, "To get going meanwhile, name a working resolver in `forward`."),
  ];
}

export function rootZone(facts: Facts): Draft[] {
  const asked = facts.asked("outside-name");
  const failed = facts.failed("outside-name");
  const { outsideName } = facts.run.setup;
  const direct = askedDirectly(facts, outsideName);
  // A replica at its limit refuses by itself. Unless the upstream fails when asked directly, that is overload.
  const atLimit = replicasAtLimit(facts).length > 0;
  if (
    failed.length === 0 ||
    (atLimit && failed.every(({ outcomes }) => outcomes.refused) && !direct.some(isFailing))
  )
    return [];

  const pods = failingReplicas(facts, asked);
  const some = pods.length > 0 && pods.length < facts.serving.length;
  const concerned = asked.filter((cell) =>
    pods.length > 0
      ? pods.some(({ name }) => name === cell.target.pod)
      : nodesOf(failed).includes(cell.node),
  );
  const always =
    failureRate(concerned) > 0.9 &&
    sum(concerned, ({ slow }) => slow) < sum(concerned, failedIn) / 4;
  const upstreams = upstreamsOf(facts, direct, pods);
  const { files, forwards } = facts.dns.config;
  const noForwarder =
    pods.length > 0 && files.length > 0 && !forwards.some(({ zone }) => zone === ".") && always;
  const others = [
    ...facts.asked("alias-target"),
    ...facts.asked("user-name").filter(({ question }) => !question.name.includes(".svc.")),
  ];
  const onlyOurs = always && !some && others.every(isOk) && outsideName === DEFAULT_OUTSIDE_NAME;
  // A name that still resolves under the failing zone is a cache's doing. One elsewhere may be allowed.
  const mayBeAllowList =
    onlyOurs && others.some(({ question }) => !isUnder(question.name, DEFAULT_OUTSIDE_NAME));
  // A node cache goes to the upstream by itself, so pods may not notice what the DNS pods cannot do.
  const podsSeeIt = failed.some(({ target }) => target.kind === "nameserver");
  const place =
    pods.length > 0
      ? `at ${some ? whichReplicas(facts, pods) : "every DNS pod"}`
      : `through the nameserver of ${who(facts, nodesOf(failed))}`;

  let reading = upstreams.length > 0 ? `The upstream is ${listOf(upstreams)}.` : "";
  if (direct.length > 0 && direct.every(isOk))
    reading +=
      " It answers a probe on the same node, so the fault may be particular to the DNS pods.";
  const working = unique(direct.map(({ target }) => target.address ?? "")).filter(
    (address) => !upstreams.includes(address),
  );
  if (direct.some(isFailing) && working.length > 0)
    reading = `Of the upstreams, ${listOf(upstreams)} failed and ${listOf(working)} answered.`;
  if (noForwarder) reading = "The Corefile has no forwarder for them.";

  return [
    {
      severity: always && !some && podsSeeIt && !mayBeAllowList ? "critical" : "warning",
      confidence: onlyOurs ? "likely" : "confirmed",
      hop: "upstream",
      title: `Outside names ${always ? "fail" : "fail or stall at times"} ${place}, while cluster names work`,
      summary:
        `${percent(failureRate(concerned))} of uncached lookups under ${outsideName} failed or took over 1.5 s. Names in the cache still resolve, which can hide this. ${reading} ${pastTheCache(facts)}`.trim(),
      nodes: pods.length > 0 ? (some ? nodesOf(pods) : []) : facts.where(nodesOf(failed)),
      evidence: [
        ...fromCells(concerned.filter(isFailing)),
        ...(some
          ? fromCells(
              asked.filter((cell) => cell.target.kind === "dns-pod" && !concerned.includes(cell)),
              1,
            )
          : []),
        ...fromCells(direct.some(isFailing) ? direct.filter(isFailing) : direct, 1),
        ...fromLines(recentLines(facts, pods, "upstream-error")),
        ...(noForwarder
          ? fromConfig(files[0], "The Corefile forwards nothing for the root zone.")
          : []),
        ...failedPulls(facts),
      ],
      confirm: repeatStep(
        facts,
        concerned.filter(isFailing),
        "Ask for a name that no cache can hold. A working upstream says NXDOMAIN at once.",
      ),
      fix: [
        ...fixFor(facts, upstreams, noForwarder, some ? pods[0] : undefined),
        ...(onlyOurs
          ? [
              {
                text: "If this cluster is not meant to resolve public names, set the outside name to one that it should resolve, or to off: in Settings, or with --outside-name.",
              },
            ]
          : []),
      ],
      notRuledOut: [
        ...(onlyOurs
          ? [
              `An air gap or an allow-list: only ${outsideName} was seen to fail, and those look the same.`,
            ]
          : []),
        ...(providerOf(facts.snapshot) === "aws" && !always
          ? [
              "The VPC resolver's limit of 1,024 packets a second for each interface: see linklocal_allowance_exceeded in `ethtool -S` on the DNS pods' nodes.",
            ]
          : []),
        ...(always ? [] : ["An upstream that limits the rate of queries, or of NXDOMAIN replies."]),
      ],
      explains: [...failed, ...alsoUpstream(facts)],
    },
  ];
}
