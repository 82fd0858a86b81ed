import { progressStream } from "@/lib/server/events";
import { route } from "@/lib/server/route";

export const GET = route<{ id: string }>(async ({ runtime, params, request }) => {
  // An unknown id must fail before the stream's 200 is sent.
  await runtime.reports.get(params.id);
  return progressStream(runtime.reports.follow(params.id, request.signal));
});
