import type { Cell, Check, Target } from "@/lib/model/cell";
import type { Walk } from "@/lib/model/investigation";
import type { Resolver } from "@/lib/model/resolver";
import { serviceAt } from "@/lib/model/services";
import { OUTCOMES, type Outcome, type RecordType } from "@/lib/model/wire";
import { checkOf, TWICE, type Vantage } from "@/lib/plan/check";
import { domainFor } from "@/lib/plan/paths";
import { outsidePart, overUdp, planTypedName, searchSteps } from "@/lib/plan/typed-names";
import { upstreamsFor } from "@/lib/plan/upstreams";
import type { Asker } from "./asker";
import type { NameTests } from "./test-names";
import type { PathTests } from "./test-paths";

const FOUND: Outcome[] = ["answer", "truncated"];
const MISSED: Outcome[] = ["empty", "nxdomain", "servfail"];

export interface NodeTests {
  asker: Asker;
  vantage: Vantage;
  paths: PathTests;
  names: NameTests;
  /** Set on a node where a DNS pod forwards. */
  hostResolver?: Promise<Resolver | undefined>;
}

/** Of two tries the better counts, as a resolver's retry would have it. */
function bestOutcome({ outcomes }: Cell): Outcome | undefined {
  return [...FOUND, ...MISSED, ...OUTCOMES].find((outcome) => outcomes[outcome]);
}

/** Goes down the search list as glibc does: on past a miss, and no further after an answer or silence. */
async function walk(
  { asker, vantage }: NodeTests,
  questions: Check["question"][],
  target: Target,
): Promise<Walk["steps"]> {
  const steps: Walk["steps"] = [];
  for (const question of questions) {
    const expected = { outcomes: [...FOUND, ...MISSED] };
    const cell = await asker.peek(
      checkOf({ node: vantage.node, target, question, expected, samples: TWICE }),
    );
    const outcome = bestOutcome(cell);
    if (!outcome) break;
    // The slower of the two, since the other may have come from the cache that the first filled.
    steps.push({ name: question.name, outcome, ms: cell.latencyMs?.max, answers: cell.answers });
    if (!MISSED.includes(outcome)) break;
  }
  return steps;
}

/** Follows one typed name from one node: down the search list, then to every server that has a say. */
export async function testTypedName(
  tests: NodeTests,
  name: string,
  type: RecordType | undefined,
  target: Target,
): Promise<void> {
  const { asker, vantage, paths, names, hostResolver } = tests;
  const { scope, live } = asker.pass;
  const questions = searchSteps(scope, vantage, name, type);
  const steps = (await paths.reaches({ target, protocol: "udp" }))
    ? await walk(tests, questions, target)
    : [];

  const ended = (outcomes: Outcome[]) => (question: Check["question"]) =>
    steps.some((step) => step.name === question.name && outcomes.includes(step.outcome));
  const chosen =
    questions.find(ended(FOUND)) ??
    questions.find((question) =>
      serviceAt(scope.snapshot, question.name, domainFor(scope, vantage)),
    ) ??
    questions.findLast(ended(["empty"])) ??
    questions.find((question) => question.name === name) ??
    questions[0];
  if (!chosen) return;
  live.addWalk({ name, node: vantage.node, steps, chosen: chosen.name });

  const directly = async (): Promise<void> => {
    const outside = outsidePart(scope, vantage, chosen);
    if (!outside || !hostResolver) return;
    const upstreams = upstreamsFor(scope, outside.name, await hostResolver);
    await Promise.all(
      upstreams.map((upstream) =>
        asker.ask({ ...overUdp(vantage.node, upstream, outside), samples: TWICE }),
      ),
    );
  };
  await Promise.all([
    directly(),
    ...planTypedName(scope, vantage, chosen).map((check) => names.askKnown(check)),
  ]);
}
