import { defineConfig } from "@playwright/test";

export default defineConfig({
  // There is one lab, and a fault in it is a fault for every test.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    actionTimeout: 30_000,
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
    },
  },
  projects: [
    { name: "offline", testDir: "e2e/offline" },
    { name: "cluster", testDir: "e2e/cluster" },
    { name: "soak", testDir: "e2e/soak", timeout: 900_000 },
    { name: "bench", testDir: "e2e/bench", timeout: 1_800_000 },
    { name: "record", testDir: "e2e/record" },
  ],
});
