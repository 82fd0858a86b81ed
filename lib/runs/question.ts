import type { Sighting } from "@/lib/model/investigation";
import { parseInput } from "@/lib/model/parse";
import { Problem } from "@/lib/model/problem";
import { redact } from "@/lib/model/redact";
import { RunRequest } from "@/lib/model/request";
import { listOf } from "@/lib/model/words";
import { plainNames, readPaste } from "@/lib/paste/read-paste";

/** Fills a request in from what was pasted. Names given beside the paste win over those in it. */
export function withPaste(request: RunRequest): { request: RunRequest; sighting?: Sighting } {
  if (!request.paste) return { request };
  const plain = plainNames(request.paste);
  if (plain) {
    const { names } = parseInput(RunRequest, { names: [...request.names, ...plain] });
    return { request: { ...request, names, paste: undefined } };
  }

  const sighting = readPaste(request.paste);
  if (request.names.length === 0 && sighting.names.length !== 1 && !sighting.nameless) {
    throw new Problem(
      "name_needed",
      sighting.names.length === 0
        ? "The pasted text names no host."
        : `The pasted text could be about ${listOf(sighting.names, 6)}.`,
      "Say which name failed, with `names` or --name.",
    );
  }
  const names = request.names.length > 0 ? request.names : sighting.names;
  return {
    sighting,
    request: {
      ...request,
      names,
      type: request.type ?? sighting.type,
      paste: redact(request.paste),
    },
  };
}
