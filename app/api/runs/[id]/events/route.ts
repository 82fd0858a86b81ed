import { progressStream } from "@/lib/server/events";
import { route } from "@/lib/server/route";

export const GET = route<{ id: string }>(({ runtime, params, request }) =>
  progressStream(runtime.reports.follow(params.id, request.signal)),
);
