import { promisify } from "node:util";
import { gzip } from "node:zlib";

const packed = new WeakMap<object, Promise<Buffer<ArrayBuffer>>>();

/** Answers with a value that many viewers ask for, and that may be megabytes: it is packed only once. */
export async function sharedJson(request: Request, value: object): Promise<Response> {
  if (!request.headers.get("accept-encoding")?.includes("gzip")) return Response.json(value);
  const body = packed.get(value) ?? promisify(gzip)(JSON.stringify(value), { level: 1 });
  packed.set(value, body);
  return new Response(await body, {
    headers: {
      "content-type": "application/json",
      "content-encoding": "gzip",
      // Without no-transform, Next.js would pack it a second time.
      "cache-control": "no-store, no-transform",
    },
  });
}
