import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { createRequire } from "node:module";
import { relative } from "node:path";

const STANDALONE = ".next/standalone";

/** The standalone output holds any .env file of the checkout, and an image library that we never call. */
const LEFT_OUT = /^(\.env.*|server\.js|node_modules[\\/](sharp|@img))$/;

export function buildDashboard(): void {
  const next = createRequire(import.meta.url).resolve("next/dist/bin/next");
  execFileSync(process.execPath, [next, "build"], {
    // `npm pack` prints the name of the package on standard output, and nothing else may.
    stdio: ["ignore", process.stderr, process.stderr],
    env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
  });
  cpSync(STANDALONE, "dist/dashboard", {
    recursive: true,
    filter: (path) => !LEFT_OUT.test(relative(STANDALONE, path)),
  });
  cpSync(".next/static", "dist/dashboard/.next/static", { recursive: true });
  cpSync("public", "dist/dashboard/public", { recursive: true });
}
