import { addressType, isAddress, reverseName } from "@/lib/model/address";
import type { Check, Target } from "@/lib/model/cell";
import { isUnder } from "@/lib/model/names";
import { searchOrder } from "@/lib/model/resolver";
import { serviceAt } from "@/lib/model/services";
import { RANDOM_LABEL, type RecordType } from "@/lib/model/wire";
import { ANY_REPLY, checkOf, TWICE, type Scope, type Vantage } from "./check";
import { askersOf, servingTargets } from "./names";
import { apiServiceQuestion, domainFor, nameserversOf } from "./paths";

type Question = Check["question"];

const UNCACHED_PER_REPLICA = 8;

/** The questions that a pod's resolver would try for a typed name, in order. */
export function searchSteps(
  scope: Scope,
  vantage: Vantage,
  typed: string,
  type?: RecordType,
): Question[] {
  const about = { purpose: "user-name", subject: typed } as const;
  if (isAddress(typed)) return [{ ...about, name: reverseName(typed), type: "PTR" }];
  const usual = apiServiceQuestion(vantage, domainFor(scope, vantage)).question.type;
  return searchOrder(typed, vantage.resolver).map((name) => ({
    ...about,
    name,
    type: type ?? usual,
  }));
}

/** The name that has to come from an upstream: the name itself, or the target of its ExternalName. */
export function outsidePart(
  scope: Scope,
  vantage: Vantage,
  question: Question,
): Question | undefined {
  const domain = domainFor(scope, vantage);
  const target =
    question.type === "CNAME"
      ? undefined
      : serviceAt(scope.snapshot, question.name, domain)?.externalName;
  if (target) return { ...question, name: target, purpose: "user-target" };
  return isUnder(question.name, domain) || question.type === "PTR" ? undefined : question;
}

/** A truncated reply is the server's way of saying "ask over TCP", and no failure. */
export function overUdp(node: string, target: Target, question: Question, address?: string): Check {
  return checkOf({
    node,
    target,
    question,
    expected: { outcomes: ["answer", "truncated"], address },
    samples: 2 * TWICE,
  });
}

/** A typed name, once the search list has settled on it: as pods ask it, and at each replica. */
export function planTypedName(scope: Scope, vantage: Vantage, question: Question): Check[] {
  const { node } = vantage;
  const service = serviceAt(scope.snapshot, question.name, domainFor(scope, vantage));
  const address = service?.addresses.find((each) => addressType(each) === question.type);
  const outside = outsidePart(scope, vantage, question);
  const apart = outside && outside !== question ? [outside] : [];

  const asPodsAsk = nameserversOf(vantage)
    .slice(0, 1)
    .flatMap((target) => [
      overUdp(node, target, question, address),
      { ...overUdp(node, target, { ...question, edns: true }, address), samples: TWICE },
      checkOf({
        node,
        target,
        question,
        protocol: "tcp",
        expected: { outcomes: ["answer"], address },
        samples: TWICE,
      }),
      ...apart.map((each) => overUdp(node, target, each)),
    ]);

  const atReplicas = servingTargets(scope, vantage).flatMap((target) => {
    const askers = askersOf(scope, target).slice(0, UNCACHED_PER_REPLICA);
    if (!askers.includes(node)) return [];
    const checks = [
      overUdp(node, target, question, address),
      ...apart.map((each) => overUdp(node, target, each)),
    ];
    // The name itself comes from the cache. A random label below it takes the way that it takes on a miss.
    if (outside?.name.includes(".") && outside.name.length < 230) {
      const uncached: Question = {
        ...outside,
        name: `${RANDOM_LABEL}.${outside.name}`,
        purpose: "user-uncached",
      };
      const samples = Math.floor(UNCACHED_PER_REPLICA / askers.length);
      checks.push(
        checkOf({ node, target, question: uncached, expected: { outcomes: ANY_REPLY }, samples }),
      );
    }
    return checks;
  });
  return [...asPodsAsk, ...atReplicas];
}
