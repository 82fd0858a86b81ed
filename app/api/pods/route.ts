import { parseInput } from "@/lib/model/parse";
import { ContextSettings } from "@/lib/model/settings";
import { route } from "@/lib/server/route";

export const GET = route(async ({ runtime, query }) => {
  const { namespace = "default" } = parseInput(ContextSettings, { namespace: query("namespace") });
  return Response.json({ pods: await runtime.pods(query("context"), namespace) });
});
