import type { IncomingHttpHeaders } from "node:http";
import { isLoopback } from "@/lib/model/address";
import { Problem } from "@/lib/model/problem";

function urlOf(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** Any other name may be an attacker's, pointed at this machine by DNS rebinding. */
function isOurs({ hostname }: URL, publicUrl: URL | undefined): boolean {
  return (
    hostname === "localhost" ||
    isLoopback(hostname.replace(/^\[|\]$/g, "")) ||
    hostname === publicUrl?.hostname
  );
}

/** Refuses a request that another site made the user's browser send. */
export function checkOrigin(
  method: string,
  headers: IncomingHttpHeaders,
  publicUrl: URL | undefined,
): void {
  const host = urlOf(`http://${headers.host ?? ""}`);
  if (!host || !isOurs(host, publicUrl)) {
    throw new Problem(
      "forbidden_host",
      "This server does not answer under that host name.",
      "Open it as 127.0.0.1 or localhost, or start it with --public-url set to the address that you use.",
    );
  }
  if (method === "GET" || method === "HEAD") return;

  // Scripts send neither header. Browsers always send one of them on a write.
  const origin = headers.origin === undefined ? host : urlOf(headers.origin);
  const sameOrigin =
    origin?.host === host.host || (origin !== undefined && origin.origin === publicUrl?.origin);
  const site = headers["sec-fetch-site"] ?? "none";
  if (!sameOrigin || (site !== "same-origin" && site !== "none")) {
    throw new Problem("cross_origin", "A page from another origin may not change anything here.");
  }
}
