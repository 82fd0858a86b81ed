import { expect } from "@playwright/test";

/** A square of the matrix, found by what a screen reader hears. */
export function square(page, node, column, section = "Cluster names") {
  return page.getByRole("button", { name: `${node}, ${section}, ${column}:` });
}

export function verdict(page) {
  return page.getByRole("region", { name: "Verdict" });
}

export async function copied(page, button) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const control = page.getByRole("button", { name: button }).first();
  await control.click();
  await expect(control.getByRole("status")).toHaveText("Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Collects console errors, and requests that leave the server's origin. */
export function watchForTrouble(page, origin) {
  const trouble = [];
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("request", (request) => request.url().startsWith(origin) || trouble.push(request.url()));
  return trouble;
}
