import { distance } from "fastest-levenshtein";
import { isAddress } from "./address";
import { withoutDot } from "./names";
import type { KnownService, Snapshot } from "./snapshot";

export interface ServiceName {
  name: string;
  namespace?: string;
}

/** The Service that a name would belong to: `web`, `web.shop`, `_http._tcp.web.shop`, `db-0.db.shop.svc…` */
export function serviceNameIn(typed: string): ServiceName | undefined {
  const labels = withoutDot(typed)
    .split(".")
    .filter((label) => !label.startsWith("_"));
  const svc = labels.indexOf("svc");
  if (isAddress(typed) || (svc < 0 && labels.length > 2)) return undefined;
  const [name, namespace] = svc < 0 ? labels : labels.slice(Math.max(0, svc - 2), svc);
  return name ? { name, namespace } : undefined;
}

/** The same name, or one that a slip of the hand gives: one edit, two swapped letters or, in a longer name, two edits. */
export function isNear(typed: string, name: string): boolean {
  const sameLetters = String([...typed].sort()) === String([...name].sort());
  return distance(typed, name) <= (typed.length >= 5 || sameLetters ? 2 : 1);
}

/** The Service whose own record this absolute name is, by the API. */
export function serviceAt(
  { services }: Snapshot,
  absolute: string,
  domain: string,
): KnownService | undefined {
  return services.related.find(
    ({ name, namespace }) => absolute === `${name}.${namespace}.svc.${domain}`,
  );
}
