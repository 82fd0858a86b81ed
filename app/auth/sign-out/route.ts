import { host } from "@/lib/server/host";
import { route } from "@/lib/server/route";

export const POST = route(
  async ({ cookies }) =>
    new Response(null, {
      status: 204,
      headers: { "set-cookie": await host().signIn.end(cookies) },
    }),
);
