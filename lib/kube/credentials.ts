import type { Agent, RequestOptions } from "node:https";
import type { KubeConfig } from "@kubernetes/client-node";
import { messageOf, Problem } from "@/lib/model/problem";
import { redact } from "@/lib/model/redact";

/** Long enough to cover a burst of calls; the library's own cache decides when a plugin runs again. */
const REUSE_MS = 30_000;
const PLUGIN_TIMEOUT_MS = 30_000;
const SIGN_IN = "Sign in again as you would for kubectl, and check with `kubectl get nodes`.";

/** Request options for one context. Parallel calls share one run of a credential plugin. */
export class Credentials {
  private current?: { options: Promise<RequestOptions>; at: number };

  constructor(private readonly config: KubeConfig) {}

  options(): Promise<RequestOptions> {
    if (!this.current || Date.now() - this.current.at > REUSE_MS) {
      this.current = { options: this.load(), at: Date.now() };
    }
    return this.current.options;
  }

  /** The error for a 401. The next call gets its credentials anew. */
  rejected(): Problem {
    this.current = undefined;
    return new Problem(
      "api_unauthorized",
      `The API server rejected the credentials of context "${this.config.currentContext}". They may have expired.`,
      SIGN_IN,
    );
  }

  private async load(): Promise<RequestOptions> {
    const options: RequestOptions = {};
    const timeout = AbortSignal.timeout(PLUGIN_TIMEOUT_MS);
    try {
      await new Promise((resolve, reject) => {
        timeout.onabort = () => reject(new Error("the credential plugin did not finish"));
        this.config.applyToHTTPSOptions(options).then(resolve, reject);
      });
    } catch (error) {
      this.current = undefined;
      // A JSON error quotes the plugin's output, which is the credential.
      const reason =
        error instanceof SyntaxError
          ? "the credential plugin printed something other than JSON"
          : redact(messageOf(error)).trim().slice(0, 500);
      throw new Problem("credentials_failed", `No credentials could be had: ${reason}`, SIGN_IN);
    }
    // The library builds an agent that closes every connection after one call.
    Object.assign(options.agent as Agent, { keepAlive: true });
    return options;
  }
}
