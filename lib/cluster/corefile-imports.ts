import { posix } from "node:path";
import { parseCorefile, type Directive } from "./corefile";

/** Bounds a file that imports itself, or a chain of snippets that doubles at each step. */
const MAX_IMPORTS = 200;

function globToRegExp(glob: string): RegExp {
  const escaped = glob.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
  return new RegExp(`^${escaped.replace(/\*+/g, "[^/]*").replaceAll("?", "[^/]")}$`);
}

export interface Expanded {
  servers: Directive[];
  /** Every file that was read, with its syntax error if it has one. */
  used: Map<string, string | undefined>;
}

/** Reads the Corefile at `root` with each `import` replaced by its snippet or files. */
export function expandImports(root: string, files: Map<string, string>): Expanded {
  const used: Expanded["used"] = new Map();
  const snippets = new Map<string, Directive[]>();
  let imports = 0;

  const readFile = (path: string): Directive[] => {
    const { directives, syntaxError } = parseCorefile(files.get(path) ?? "");
    used.set(path, syntaxError);
    return expand(directives, posix.dirname(path));
  };

  const expand = (directives: Directive[], folder: string): Directive[] =>
    directives.flatMap(({ words, block }): Directive[] => {
      const [name = "", pattern] = words;
      if (/^\(.+\)$/.test(name)) {
        snippets.set(name.slice(1, -1), block);
        return [];
      }
      if (name !== "import" || !pattern) return [{ words, block: expand(block, folder) }];
      if (++imports > MAX_IMPORTS) return [];
      const snippet = snippets.get(pattern);
      if (snippet) return expand(snippet, folder);
      const glob = globToRegExp(posix.resolve(folder, pattern));
      return [...files.keys()].filter((path) => glob.test(path)).flatMap(readFile);
    });

  return { servers: readFile(root), used };
}
