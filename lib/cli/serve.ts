import { join } from "node:path";
import { z } from "zod";
import { hostPort, isLoopback } from "@/lib/model/address";
import { parseInput } from "@/lib/model/parse";
import { loadDashboard } from "@/lib/server/dashboard";
import { setHost } from "@/lib/server/host";
import { listen } from "@/lib/server/listen";
import { DIST, openRuntime, publicUrlOf, type Flags } from "./options";
import { stopRequested } from "./signals";
import { printProblem } from "./terminal";

const PORT_RANGE = "a port is a number from 0 to 65535";
const Listen = z.object({
  host: z
    .string()
    .trim()
    .transform((host) => host || "127.0.0.1"),
  port: z.coerce.number(PORT_RANGE).int(PORT_RANGE).min(0, PORT_RANGE).max(65_535, PORT_RANGE),
  dev: z.boolean().default(false),
});

export async function serve(flags: Flags): Promise<number> {
  const stop = stopRequested();
  const options = { ...parseInput(Listen, flags), publicUrl: publicUrlOf(flags) };
  const runtime = await openRuntime(flags);
  try {
    setHost({ runtime, publicUrl: options.publicUrl });
    const dir = options.dev ? join(DIST, "..") : join(DIST, "dashboard");
    const { server, port } = await listen(options, (bound) =>
      loadDashboard(dir, options.dev, bound),
    );

    const local = options.host === "localhost" || isLoopback(options.host);
    const address =
      options.publicUrl?.origin ?? `http://${hostPort(local ? options.host : "127.0.0.1", port)}`;
    console.log(`dnstriage is ready at ${address}`);
    if (!local) {
      console.error(
        `Warning: there is no sign-in. Whoever reaches ${options.host} can start probe pods with your credentials.`,
      );
    }
    // The page says the same, and works again as soon as the cause is gone.
    runtime
      .sweep()
      .then(() => runtime.cluster())
      .catch(printProblem);

    await stop;
    server.close();
  } finally {
    await runtime.close();
  }
  return 0;
}
