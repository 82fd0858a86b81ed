import type { z } from "zod";
import { parseInput } from "@/lib/model/parse";
import { asProblem, Problem } from "@/lib/model/problem";
import type { Runtime } from "@/lib/runs/runtime";
import { host } from "./host";

const MAX_BODY_BYTES = 64 * 1024;

export interface Call<Params> {
  request: Request;
  params: Params;
  query(name: string): string | undefined;
  runtime: Runtime;
}

type Handler<Params> = (
  request: Request,
  context: { params: Promise<Params> },
) => Promise<Response>;

/** A route handler that answers every failure as `{error: {code, message}}`. */
export function route<Params = unknown>(
  handle: (call: Call<Params>) => Promise<Response> | Response,
): Handler<Params> {
  return async (request, context) => {
    try {
      const { searchParams } = new URL(request.url);
      const query = (name: string): string | undefined => searchParams.get(name) || undefined;
      return await handle({
        request,
        params: await context.params,
        query,
        runtime: host().runtime,
      });
    } catch (error) {
      const problem = asProblem(error);
      if (problem.code === "internal") console.error(error);
      return Response.json({ error: problem }, { status: problem.status });
    }
  };
}

/** Reads a JSON body of bounded size. No body at all counts as `{}`. */
export async function readJson<T>(request: Request, schema: z.ZodType<T>): Promise<T> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_BODY_BYTES)
        throw new Problem("too_large", "A request body may be at most 64 KB.");
      controller.enqueue(chunk);
    },
  });
  const text = await new Response(request.body?.pipeThrough(bounded)).text();
  let body: unknown;
  try {
    body = JSON.parse(text.trim() || "{}");
  } catch {
    throw new Problem("invalid_request", "The request body is not valid JSON.");
  }
  return parseInput(schema, body);
}

export function reportUrl(request: Request, id: string): string {
  return new URL(`/r/${id}`, host().publicUrl ?? `http://${request.headers.get("host")}`).href;
}
