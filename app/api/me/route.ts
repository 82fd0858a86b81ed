import { host } from "@/lib/server/host";
import { route } from "@/lib/server/route";

export const GET = route(({ user, runtime }) =>
  Response.json({
    ...user,
    shareLinks: runtime.shares.allowed,
    publicOrigin: host().publicUrl?.origin,
  }),
);
