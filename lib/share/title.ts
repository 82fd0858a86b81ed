import type { Report } from "@/lib/model/report";
import { capitalised } from "@/lib/model/words";

export function titleOf({ verdict, context }: Report): string {
  return `${capitalised(verdict ?? "running")}: DNS on ${context}`;
}
