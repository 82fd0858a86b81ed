import { asProblem } from "@/lib/model/problem";
import { route } from "@/lib/server/route";
import { sharedJson } from "@/lib/server/shared-json";

/** For the page, having no cluster is a state to show, and no failed request. */
export const GET = route(async ({ runtime, request, query }) =>
  sharedJson(
    request,
    await runtime
      .cluster(query("context"))
      .catch((error: unknown) => ({ error: asProblem(error) })),
  ),
);
