import { progressOf, type Report } from "@/lib/model/report";

/** Server-sent events, one for each form of the report. The last has a status other than `running`. */
export function progressStream(reports: AsyncGenerator<Report>): Response {
  const stream = new ReadableStream<string>({
    async pull(controller) {
      const { done, value } = await reports.next();
      if (done) controller.close();
      else controller.enqueue(`data: ${JSON.stringify(progressOf(value))}\n\n`);
    },
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()), {
    headers: {
      "content-type": "text/event-stream",
      // Without no-transform, compression would hold events back.
      "cache-control": "no-cache, no-transform",
      "x-accel-buffering": "no",
    },
  });
}
