import { isFailing, mainFailure, type Cell, type Check, type Target } from "@/lib/model/cell";
import { secondsBetween } from "@/lib/model/words";
import { TWICE, type Vantage } from "@/lib/plan/check";
import { planOnce, planNames } from "@/lib/plan/names";
import { wavesOf } from "@/lib/plan/waves";
import type { Asker } from "./asker";
import { pending, untested } from "./cells";
import type { PathTests } from "./test-paths";

/** kubeadm caches for 30 s. Waiting out a longer TTL would cost more than the answer is worth. */
const MAX_CACHE_WAIT_SECONDS = 30;
/** A Service older than this has outlived any cached denial from before it existed. */
const YOUNG_SERVICE_SECONDS = 300;

function saidNo(cell: Cell): boolean {
  return ["nxdomain", "empty", "wrong-answer"].includes(mainFailure([cell]) ?? "");
}

/** Tests what servers tell one node about names, over the ways that proved open. */
export class NameTests {
  constructor(
    private readonly asker: Asker,
    private readonly vantage: Vantage,
    private readonly paths: PathTests,
  ) {}

  async standard(): Promise<void> {
    await Promise.all(
      planNames(this.asker.pass.scope, this.vantage).map(async (check) => {
        const cell = await this.ask(check);
        if (check.question.purpose === "newest-service" && saidNo(cell))
          await this.allowForCache(check, cell);
      }),
    );
  }

  async once(nameserver: Target): Promise<void> {
    const checks = planOnce(this.asker.pass.scope, this.vantage, nameserver);
    const cells = await Promise.all(checks.map((check) => this.askEitherFamily(check)));
    const targetResolves = ({ question }: Cell): boolean =>
      cells.some((cell) => cell.question.subject === question.subject && cell.state === "pass");
    // An alias that was just created or mended may still be cached as it was.
    const suspects = cells.filter((cell) => saidNo(cell) && targetResolves(cell));
    await Promise.all(suspects.map((cell) => this.afterExpiry({ ...cell, samples: TWICE }, cell)));
  }

  /** Asks a name whose answer the API may know. A cache may still deny a Service that was just made. */
  async askKnown(check: Check): Promise<void> {
    const cell = await this.ask(check);
    if (check.expected.address && saidNo(cell)) await this.afterExpiry(check, cell);
  }

  private async ask(check: Check): Promise<Cell> {
    const { asker, paths } = this;
    asker.pass.live.setCell(pending(check));
    if (!(await paths.reaches(check))) {
      const reason =
        asker.failure ?? "Not reached: this server did not answer a cluster name from here.";
      return asker.pass.live.setCell(untested(check, reason));
    }
    const cell = await asker.ask(check);
    // The first wave's outside names are judged together, and sampled again from there.
    const { purpose } = check.question;
    const doubtful =
      purpose === "outside-name"
        ? isFailing(cell) && !wavesOf(asker.pass.scope).first.includes(check.node)
        : cell.state === "partial" && purpose !== "user-uncached";
    return doubtful && (await paths.isClean(check)) ? asker.resample(cell, 2 * TWICE) : cell;
  }

  /** An alias may point at a host with only an IPv6 address. */
  private async askEitherFamily(check: Check): Promise<Cell> {
    const cell = await this.ask(check);
    if (mainFailure([cell]) !== "empty") return cell;
    const other = await this.asker.peek({
      ...check,
      question: { ...check.question, type: "AAAA" },
    });
    return other.state === "pass" ? this.asker.pass.live.setCell(other) : cell;
  }

  private async allowForCache(check: Check, cell: Cell): Promise<void> {
    const { takenAt, services } = this.asker.pass.scope.snapshot;
    const age = secondsBetween(services.newest?.createdAt ?? takenAt, takenAt);
    if (age < Math.max(YOUNG_SERVICE_SECONDS, this.asker.ttlOf(cell)))
      await this.afterExpiry(check, cell);
  }

  private async afterExpiry(check: Check, cell: Cell): Promise<void> {
    const { asker } = this;
    const ttl = asker.ttlOf(cell);
    if (ttl > MAX_CACHE_WAIT_SECONDS) {
      asker.pass.live.setCell(
        untested(check, `Could not tell: the reply may be cached for ${ttl} s more.`),
      );
      return;
    }
    asker.pass.live.setCell({ ...pending(check), pending: "overdue" });
    await asker.pause((ttl + 1) * 1000);
    await asker.ask(check);
  }
}
