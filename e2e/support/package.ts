import { join } from "node:path";
import { exec, ROOT } from "./lab";

/** Without the variables of the `npm test` that started us, which point at the checkout. */
export const NPM_ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
  ),
);

export async function packed(dir) {
  const { stdout } = await exec("npm", ["pack", "--silent", "--pack-destination", dir], {
    cwd: ROOT,
    env: NPM_ENV,
  });
  return join(dir, stdout.trim());
}
