import type { Runtime } from "@/lib/runs/runtime";

export interface Host {
  runtime: Runtime;
  publicUrl?: URL;
}

/** Next.js entries share no modules with the command that starts them, only the global object. */
const shared = globalThis as { dnstriage?: Host };

export function setHost(host: Host): void {
  shared.dnstriage = host;
}

export function host(): Host {
  if (!shared.dnstriage)
    throw new Error("Start the dashboard with `dnstriage serve` or `npm run dev`.");
  return shared.dnstriage;
}
