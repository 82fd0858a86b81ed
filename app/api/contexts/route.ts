import { route } from "@/lib/server/route";

export const GET = route(({ runtime }) => Response.json(runtime.contexts.list()));
