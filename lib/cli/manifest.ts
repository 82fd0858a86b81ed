import { stringify } from "yaml";
import { openRuntime, type Flags } from "./options";
import { print } from "./terminal";

export async function manifest(flags: Flags): Promise<number> {
  const runtime = await openRuntime(flags);
  try {
    await print(
      stringify(await runtime.runner.manifest(undefined, flags.node ?? "NODE"), { lineWidth: 0 }),
    );
    return 0;
  } finally {
    await runtime.close();
  }
}
