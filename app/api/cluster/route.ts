import { route } from "@/lib/server/route";
import { sharedJson } from "@/lib/server/shared-json";

export const GET = route(async ({ runtime, request, query }) =>
  sharedJson(request, await runtime.cluster(query("context"))),
);
