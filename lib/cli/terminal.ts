import { stripVTControlCharacters } from "node:util";
import picocolors from "picocolors";
import { asProblem } from "@/lib/model/problem";

export type Colours = ReturnType<typeof picocolors.createColors>;

export function coloursFor(stream: NodeJS.WriteStream): Colours {
  return picocolors.createColors(stream.isTTY === true && stream.hasColors());
}

/** Text from logs and DNS answers must not move the cursor or retitle the window. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n]/gu, " ");
}

export function printProblem(error: unknown): void {
  const { message, hint } = asProblem(error);
  console.error(plain(`dnstriage: ${message}${hint ? `\n${hint}` : ""}`));
}

/** Resolves once the text has left the process, so that exiting cannot cut a pipe short. */
export function print(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}
