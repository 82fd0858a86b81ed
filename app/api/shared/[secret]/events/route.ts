import { progressStream } from "@/lib/server/events";
import { route } from "@/lib/server/route";

export const GET = route<{ secret: string }>(({ runtime, params, request }) =>
  progressStream(runtime.shares.follow(params.secret, request.signal)),
);
