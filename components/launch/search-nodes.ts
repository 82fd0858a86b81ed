import { isProblem } from "@/lib/model/problem";
import { parseSelector, selects } from "@/lib/model/selector";
import type { Node } from "@/lib/model/snapshot";
import { labelList } from "@/lib/model/words";

/** Text finds nodes by part of a name or label. A whole label selector works as in kubectl. */
export function searchNodes(nodes: Node[], typed: string): Node[] {
  const text = typed.trim();
  if (/[!(,]/.test(text)) {
    try {
      const selector = parseSelector(text);
      return nodes.filter(({ labels }) => selects(selector, labels));
    } catch (error) {
      if (isProblem(error)) return [];
      throw error;
    }
  }
  const part = text.toLowerCase().replace(/\s*=+\s*/, "=");
  const fields = (node: Node): string[] =>
    [node.name, ...labelList(node.labels)].map((field) => field.toLowerCase());
  // "zone=a" must not also find zone=ab, once it is a whole label of some node.
  const exact = nodes.filter(
    (node) => part.includes("=") && fields(node).some((field) => field.endsWith(part)),
  );
  return exact.length > 0
    ? exact
    : nodes.filter((node) => fields(node).some((field) => field.includes(part)));
}
