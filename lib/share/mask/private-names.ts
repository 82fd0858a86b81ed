import { nodeInPodName } from "@/lib/model/nodes";
import { Report } from "@/lib/model/report";
import { mapStrings } from "@/lib/model/strings";
import { isPublic } from "./public-words";

/** The fields that hold the name of an object, or a label's value. */
const NAMING = /^(name|namespace|pod|configMap|serviceAccount|container|labels|selector|values)$/;

/** Events and errors also speak of objects that the report does not hold. */
const MENTIONS = [
  /\b[A-Z][A-Za-z]+ ([a-z0-9-]+)\/([a-z0-9-]+)/g,
  /\b(?:pod|node|service|namespace|endpoint|endpointslice|configmap|serviceaccount)s?(?:\.[\w.]+)? \\?"([a-z0-9-]+)/gi,
  /\b[Nn]ode ([a-z][a-z-]*\d[a-z0-9-]*)/g,
];

/** The words of a report that name something of the user's, in lower case, each with its kind. */
export function privateNamesIn(report: Report): Map<string, "node" | "name"> {
  const names = new Map<string, "node" | "name">();
  const nodes = new Set([...report.nodes, ...report.snapshot.nodes].map(({ name }) => name));
  const add = (name: string): void => {
    if (/[a-z]/i.test(name) && !name.includes(".") && !isPublic(name))
      names.set(name.toLowerCase(), "name");
  };
  mapStrings(Report, report, (text, field) => {
    if (field === "node") nodes.add(text);
    // A value of a letter or two says little, and is a word of many sentences.
    if (NAMING.test(field) && (text.length > 2 || !/^(labels|selector|values)$/.test(field)))
      add(text);
    if (field === "message" || field === "text")
      for (const pattern of MENTIONS)
        for (const [, ...words] of text.matchAll(pattern)) words.forEach(add);
    return text;
  });
  // Findings speak of the Service and the namespace that a typed name would mean.
  for (const typed of report.request.names) typed.split(".").slice(0, 2).forEach(add);
  for (const node of nodes) {
    names.set(node.toLowerCase(), "node");
    const [short = ""] = node.toLowerCase().split(".");
    // A probe's name holds the start of its node's.
    for (const form of [short, nodeInPodName(short).replace(/-+$/, "")])
      if (!names.has(form)) add(form);
  }
  return names;
}
