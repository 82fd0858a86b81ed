import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { parseInput } from "@/lib/model/parse";
import { messageOf, Problem } from "@/lib/model/problem";
import { RunRequest } from "@/lib/model/request";
import { secondsIn } from "@/lib/model/words";
import type { Flags } from "./options";

export interface RunFlags {
  node?: string[];
  name?: string[];
  all?: boolean;
  json?: boolean;
  exec?: boolean;
  hostNetwork?: boolean;
}

function readPasted(file: string): Promise<string> {
  // A little past the limit is enough to refuse a file that is too long.
  return text(file === "-" ? process.stdin : createReadStream(file, { end: 64 * 1024 })).catch(
    (error: unknown) => {
      throw new Problem("invalid_request", `The pasted text cannot be read: ${messageOf(error)}`);
    },
  );
}

export async function requestOf(
  flags: Flags,
  { node, all, name, exec, hostNetwork }: RunFlags,
): Promise<RunRequest> {
  return parseInput(RunRequest, {
    nodes: node,
    all,
    names: name,
    selector: flags.selector,
    type: flags.type || undefined,
    paste: flags.paste ? await readPasted(flags.paste) : undefined,
    like: flags.like || undefined,
    exec,
    hostNetwork,
    watchSeconds: flags.watch ? secondsIn(flags.watch) : undefined,
  });
}
