import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exec, ROOT, TOOLS } from "../support/lab";
import { NPM_ENV, packed } from "../support/package";
import { verdict } from "../support/pages";
import { expect, test } from "../support/product";

test.setTimeout(600_000);

/** A repository of the working tree, with a .env file that must not reach the package. */
async function gitUrl(dir) {
  const cwd = join(dir, "repository");
  const { stdout } = await exec("git", ["ls-files", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
  });
  for (const file of stdout.trim().split("\n")) cpSync(join(ROOT, file), join(cwd, file));
  writeFileSync(join(cwd, ".env"), "KEY=private\n");
  await exec("git", ["init", "-q"], { cwd });
  await exec("git", ["add", "--force", "."], { cwd });
  await exec(
    "git",
    ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "test"],
    { cwd },
  );
  return `git+file://${cwd}`;
}

for (const [name, source] of [
  ["npm pack", packed],
  ["a git URL", gitUrl],
]) {
  test(`installed from ${name}, it serves the page and completes a run`, async ({
    product,
    page,
  }) => {
    const cwd = join(product.dir, "project");
    mkdirSync(cwd);
    writeFileSync(join(cwd, "package.json"), "{}");
    await exec("npm", ["install", await source(product.dir)], { cwd, env: NPM_ENV });
    const files = readdirSync(join(cwd, "node_modules/dnstriage"), { recursive: true });
    expect(files.filter((file) => /(^|\/)\.env/.test(file))).toEqual([]);

    const plugin = await exec(join(TOOLS, "bin/kubectl"), ["dnstriage", "--help"], {
      env: { PATH: `${cwd}/node_modules/.bin:${process.env.PATH}` },
    });
    expect(plugin.stdout).toMatch(
      /^Usage: kubectl dnstriage.*Examples:\n  kubectl dnstriage serve/s,
    );

    product.command = [join(cwd, "node_modules/.bin/dnstriage")];
    await page.goto((await product.serve()).url);
    await page.getByRole("button", { name: "Run on 4 nodes" }).click();
    await expect(verdict(page)).toContainText("Healthy");
    await page.getByRole("link", { name: "Help" }).click();
    await expect(page.getByRole("heading", { name: "Causes" })).toBeVisible();
  });
}
