import { ATTEMPT } from "@/lib/auth/cookies";
import type { Oidc } from "@/lib/auth/oidc";
import { localPath } from "@/lib/auth/rules";
import { asProblem, Problem } from "@/lib/model/problem";
import { host } from "./host";
import type { Call } from "./route";

function redirect(location: string, ...cookies: string[]): Response {
  const headers = new Headers({ location });
  for (const cookie of cookies) headers.append("set-cookie", cookie);
  return new Response(null, { status: 303, headers });
}

/** A failure leads back to the sign-in page, where the token still works. The log has the details. */
async function orBack(next: string, step: (oidc: Oidc) => Promise<Response>): Promise<Response> {
  const { signIn, monitor } = host();
  if (!signIn.oidc) throw new Problem("not_found", "This server has no identity provider.");
  try {
    return await step(signIn.oidc);
  } catch (error) {
    monitor.failed(error);
    return redirect(`/sign-in?${new URLSearchParams({ next, failed: asProblem(error).code })}`);
  }
}

export function startOidc({ query, cookies }: Call<unknown>): Promise<Response> {
  const next = localPath(query("next"));
  return orBack(next, async (oidc) => {
    const { url, attempt } = await oidc.start();
    return redirect(
      url.href,
      cookies.set(ATTEMPT, String(new URLSearchParams({ ...attempt, next }))),
    );
  });
}

export function finishOidc({ request, cookies }: Call<unknown>): Promise<Response> {
  const { verifier, state, next } = Object.fromEntries(new URLSearchParams(cookies.get(ATTEMPT)));
  return orBack(localPath(next), async (oidc) => {
    if (!verifier || !state)
      throw new Problem("unauthenticated", "No sign-in was under way in this browser.");
    const user = await oidc.finish(new URL(request.url).search, { verifier, state });
    return redirect(
      localPath(next),
      await host().signIn.begin(user, cookies),
      cookies.clear(ATTEMPT),
    );
  });
}
