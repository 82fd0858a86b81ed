import { useSyncExternalStore, type ReactNode } from "react";
import { duration, secondsBetween, utc } from "@/lib/model/words";

/** Counted from the moment of the Snapshot, so that a stored report reads the same next month. */
export function Ago({ time, now }: { time: string; now: string }): ReactNode {
  const title = useBothTimes(time);
  return (
    <time dateTime={time} title={title} className="whitespace-nowrap">
      {duration(secondsBetween(time, now))} ago
    </time>
  );
}

const never = (): (() => void) => () => {};

/** A time in UTC and, where that differs, in the reader's own zone, which the server cannot know. */
function useBothTimes(time: string): string {
  const local = useSyncExternalStore(
    never,
    () => localTime(time),
    () => undefined,
  );
  return local ? `${utc(time)} (${local})` : utc(time);
}

export function Moment({ time }: { time: string }): ReactNode {
  return <time dateTime={time}>{useBothTimes(time)}</time>;
}

function localTime(time: string): string | undefined {
  const date = new Date(time);
  if (date.getTimezoneOffset() === 0) return undefined;
  const day =
    date.getDate() === date.getUTCDate() ? {} : ({ day: "numeric", month: "short" } as const);
  return date.toLocaleString(undefined, {
    ...day,
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    timeZoneName: "short",
  });
}
