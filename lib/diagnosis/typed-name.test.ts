import { expect, test } from "vitest";
import { planTypedName } from "@/lib/plan/typed-names";
import { measured } from "@/lib/runs/cells";
import { conclude } from "@/lib/runs/conclude";
import { API, NOW } from "./fixtures/cluster";
import { changed, faultsOf, simulate } from "./fixtures/simulate";

/** A healthy report, with one typed name asked on top. `reply` gives the outcome counts of a check that is to fail. */
function traced(typed, absolute, related, reply, more = {}) {
  const report = simulate({ snapshot: changed((s) => (s.services.related = related)), more });
  const scope = { snapshot: report.snapshot, nodes: report.nodes.map(({ name }) => name) };
  const question = { name: absolute, type: "A", purpose: "user-name", subject: typed };
  const cells = report.nodes
    .flatMap(({ name, resolver }) =>
      planTypedName(
        scope,
        { node: name, resolver, apiAddress: API, addresses: ["100.64.0.9"] },
        question,
      ),
    )
    .map((check) =>
      measured(check, {
        outcomes: { [reply(check) ?? check.expected.outcomes[0]]: check.samples },
        slow: 0,
        answers: [],
      }),
    );
  return conclude({ ...report, cells: [...report.cells, ...cells] }, "complete", NOW);
}

const service = (namespace, name) => ({ namespace, name, addresses: ["172.20.9.9"] });
const denied = () => "nxdomain";

test.each([
  ["ordres", [service("probes", "orders")], "orders.probes"],
  ["orders", [service("probes", "order"), service("shop", "orders")], "orders.shop"],
  [
    "orders.shpo.svc.cluster.local",
    [service("bank", "orders"), service("shop", "orders")],
    "orders.shop",
  ],
  ["orders.example.com", [service("shop", "orders")], undefined],
])("%s suggests the right Service", (typed, related, name) => {
  expect(traced(typed, typed, related, denied).summary).toBe(
    `${typed} does not exist${name ? `; the nearest match is ${name}` : ""}.`,
  );
});

const WEB = "web.shop.svc.cluster.local";
const uncached = (check) => check.question.purpose === "user-uncached";

test.each([
  [
    "one replica has an old address",
    [
      WEB,
      WEB,
      [service("shop", "web")],
      ({ target }) => (target.pod === "dns-1" ? "wrong-answer" : undefined),
    ],
    [["stale-records", ["b"]]],
  ],
  [
    "its zone fails, and no other",
    ["a.example.org", "a.example.org", [], () => "servfail"],
    [["upstream-failing", []]],
  ],
  [
    "its zone fails at times, behind the cache",
    [
      "a.example.org",
      "a.example.org",
      [],
      (check) => (uncached(check) && "ac".includes(check.node) ? "servfail" : undefined),
    ],
    [["upstream-failing", []]],
  ],
  [
    "its zone fails only for names that it lacks",
    ["a.example.org", "a.example.org", [], (check) => (uncached(check) ? "servfail" : undefined)],
    [],
  ],
])("%s", (_name, args, expected) => expect(faultsOf(traced(...args))).toEqual(expected));

const subject = {
  namespace: "probes",
  name: "app",
  node: "c",
  labels: {},
  container: "app",
  dnsPolicy: "ClusterFirst",
  hostNetwork: false,
  ownInterface: false,
};

test.each([
  [{ mesh: "Istio" }, "Istio mesh"],
  [{ ownInterface: true }, "security groups"],
])("a pod with %j is not on the probe's path", (more, words) => {
  expect(
    simulate({ only: ["c"], more: { subject: { ...subject, ...more } } }).findings,
  ).toMatchObject([{ cause: "probe-path-differs", summary: expect.stringContaining(words) }]);
});

test("a lookup that fails inside the pod is never healthy", () => {
  const lookups = [{ name: "db", node: "c", by: "pod", state: "fail", addresses: [] }];
  expect(faultsOf(simulate({ only: ["c"], more: { subject, lookups } }))).toEqual([
    ["unexplained-failure", ["c"]],
  ]);
});

test("a name that only the pod knows is no fault", () => {
  const subject = {
    namespace: "shop",
    name: "web",
    node: "a",
    labels: {},
    container: "app",
    dnsPolicy: "ClusterFirst",
    hostNetwork: false,
    ownInterface: false,
  };
  const lookups = [
    { name: "legacy", node: "a", by: "pod", state: "pass", addresses: ["192.0.2.1"] },
  ];
  expect(faultsOf(traced("legacy", "legacy", [], denied, { subject, lookups }))).toEqual([]);
  expect(faultsOf(traced("legacy", "legacy", [], denied, { subject }))).toEqual([
    ["name-not-found", []],
  ]);
});
