import { download } from "@/lib/server/download";
import { route } from "@/lib/server/route";

export const GET = route<{ secret: string }>(
  async ({ runtime, params: { secret }, query, origin }) =>
    download((await runtime.shares.open(secret)).report, query("format"), `${origin}/s/${secret}`),
);
