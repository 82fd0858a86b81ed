import type { NextConfig } from "next";

const config: NextConfig = {
  output: "standalone",
  // A checkout inside another project would otherwise be traced from that project's lockfile.
  outputFileTracingRoot: import.meta.dirname,
  turbopack: { root: import.meta.dirname },
  images: { unoptimized: true },
  poweredByHeader: false,
  // A chat reads the head of a page for its preview, whatever its robot is called.
  htmlLimitedBots: /.*/,
  // `npm test` checks types; installing from git should not pay for it again.
  typescript: { ignoreBuildErrors: true },
};

export default config;
