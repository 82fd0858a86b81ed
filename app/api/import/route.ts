import { MAX_IMPORT_BYTES } from "@/lib/model/sharing";
import { readBody, route } from "@/lib/server/route";

export const POST = route(async ({ runtime, request, user, origin }) => {
  const id = await runtime.reports.import(
    await readBody(request, "report", MAX_IMPORT_BYTES),
    user?.name,
  );
  return Response.json({ id, url: `${origin}/r/${id}` }, { status: 201 });
});
