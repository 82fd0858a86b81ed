import { RunRequest } from "@/lib/model/request";
import { host } from "@/lib/server/host";
import { readJson, route } from "@/lib/server/route";

export const GET = route(async ({ runtime, query }) =>
  Response.json({ runs: await runtime.reports.list(query("before")) }),
);

export const POST = route(async ({ runtime, request, user, origin }) => {
  const { monitor } = host();
  const { id, finished } = await runtime.runner.start(
    await readJson(request, RunRequest),
    user?.name,
  );
  finished.then(
    (report) => monitor.ended(report),
    (error: unknown) => monitor.failed(error),
  );
  return Response.json({ id, url: `${origin}/r/${id}` }, { status: 202 });
});
