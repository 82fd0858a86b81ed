import { text } from "node:stream/consumers";
import { Problem } from "./problem";

export function tooLarge(what: string, maxBytes: number): Problem {
  const size = maxBytes < 2 ** 20 ? `${maxBytes / 2 ** 10} KB` : `${maxBytes / 2 ** 20} MB`;
  return new Problem("too_large", `A ${what} may be at most ${size}.`);
}

/** Reads JSON of bounded size. Nothing at all counts as `{}`. */
export async function readBoundedJson(
  source: AsyncIterable<Uint8Array> | Uint8Array[],
  what: string,
  maxBytes: number,
): Promise<unknown> {
  async function* bounded(): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const chunk of source) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge(what, maxBytes);
      yield chunk;
    }
  }
  const json = await text(bounded());
  try {
    return JSON.parse(json.trim() || "{}");
  } catch {
    throw new Problem(
      "invalid_request",
      `The ${what} is not valid JSON. It may have been cut short.`,
    );
  }
}
