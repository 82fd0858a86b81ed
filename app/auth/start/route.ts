import { startOidc } from "@/lib/server/oidc-routes";
import { route } from "@/lib/server/route";

export const GET = route(startOidc);
