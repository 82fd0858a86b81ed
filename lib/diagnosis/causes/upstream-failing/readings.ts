import { parseServer } from "@/lib/model/address";
import { isFailing, type Cell } from "@/lib/model/cell";
import { defined, sum, unique } from "@/lib/model/lists";
import type { Pod } from "@/lib/model/snapshot";
import { failureRate } from "../../evidence";
import type { Facts } from "../../facts";
import { upstreamIn } from "../../log-lines";
import { recentLines } from "../../logs";

export function askedDirectly({ cells }: Facts, zone: string | undefined): Cell[] {
  return cells.filter(
    ({ target, question, sent }) =>
      target.kind === "upstream" && question.subject === zone && sent > 0,
  );
}

/** The replicas that fail, if chance cannot explain that the others did not. Otherwise all of them. */
export function failingReplicas(facts: Facts, asked: Cell[]): Pod[] {
  const direct = asked.filter(({ target }) => target.kind === "dns-pod");
  const failing = facts.serving.filter(({ name }) =>
    direct.some((cell) => cell.target.pod === name && isFailing(cell)),
  );
  const isTheirs = (cell: Cell): boolean => failing.some(({ name }) => name === cell.target.pod);
  const cleanSamples = sum(
    direct.filter((cell) => !isTheirs(cell)),
    ({ sent }) => sent,
  );
  if (failing.length === 0 || cleanSamples === 0) return failing;
  // Any set of this many replicas might have been the one that was spared.
  const sets = failing.reduce((total, _, n) => (total * (facts.serving.length - n)) / (n + 1), 1);
  const chance = sets * (1 - failureRate(direct.filter(isTheirs))) ** cleanSamples;
  return chance < 0.002 ? failing : facts.serving;
}

export function upstreamsOf(facts: Facts, direct: Cell[], pods: Pod[]): string[] {
  const written = facts.dns.config.forwards.find(({ zone }) => zone === ".")?.to ?? [];
  const failing = direct.filter(isFailing).map(({ target }) => target.address);
  const logged = recentLines(facts, pods, "upstream-error").map(({ text }) => upstreamIn(text));
  const blamed = defined([...failing, ...logged]);
  return unique(
    blamed.length > 0
      ? blamed
      : defined([
          ...direct.map(({ target }) => target.address),
          ...written.map((entry) => parseServer(entry)?.address),
        ]),
  );
}
