import clsx from "clsx";
import type { ReactNode } from "react";
import { hopStates, type HopState } from "@/lib/diagnosis/hops";
import type { Hop } from "@/lib/model/finding";
import type { Report } from "@/lib/model/report";
import { StateIcon, TONES, type Tone } from "../ui/state";

const NAMES: Record<Hop, string> = {
  pod: "Pod",
  nameserver: "Nameserver",
  service: "Service",
  "dns-pods": "DNS pods",
  upstream: "Upstream",
};

const LOOKS: Record<HopState, [Tone, string]> = {
  ok: ["pass", "works"],
  broken: ["fail", "breaks here"],
  degraded: ["partial", "fault here"],
  affected: ["untested", "affected"],
  untested: ["untested", "not tested"],
};

/** The way of a query, with the hop at fault marked. */
export function PathDiagram({ report }: { report: Report }): ReactNode {
  return (
    <ol aria-label="The path of a query" className="grid max-w-2xl grid-cols-5">
      {hopStates(report).map(({ hop, state }, index) => {
        const [tone, word] = LOOKS[state];
        const atFault = tone === "fail" || tone === "partial";
        return (
          <li
            key={hop}
            className="relative flex flex-col items-center text-center text-2xs sm:text-xs"
          >
            {index > 0 && (
              <span
                aria-hidden
                className={clsx(
                  "absolute top-3.5 right-[calc(50%+1.25rem)] w-[calc(100%-2.5rem)] border-t-2",
                  atFault && `border-dashed border-current ${TONES[tone].text}`,
                )}
              />
            )}
            <span
              className={clsx(
                "grid size-7 place-items-center rounded-full",
                TONES[tone].tint,
                TONES[tone].text,
                atFault && "ring-2",
              )}
            >
              <StateIcon tone={tone} />
            </span>
            <span className="mt-1.5 font-medium">{NAMES[hop]}</span>{" "}
            <span className={atFault ? `font-medium ${TONES[tone].text}` : "text-muted"}>
              {word}
            </span>
          </li>
        );
      })}
    </ol>
  );
}
