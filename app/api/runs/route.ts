import { RunRequest } from "@/lib/model/request";
import { readJson, reportUrl, route } from "@/lib/server/route";

export const GET = route(async ({ runtime, query }) =>
  Response.json({ runs: await runtime.reports.list(query("before")) }),
);

export const POST = route(async ({ runtime, request }) => {
  const { id, finished } = await runtime.runner.start(await readJson(request, RunRequest));
  finished.catch(console.error);
  return Response.json({ id, url: reportUrl(request, id) }, { status: 202 });
});
