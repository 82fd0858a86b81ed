import type { ReactNode } from "react";
import { duration, secondsBetween, utc } from "@/lib/model/words";

/** Counted from the moment of the Snapshot, so that a stored report reads the same next month. */
export function Ago({ time, now }: { time: string; now: string }): ReactNode {
  return (
    <time dateTime={time} title={utc(time)} className="whitespace-nowrap">
      {duration(secondsBetween(time, now))} ago
    </time>
  );
}
