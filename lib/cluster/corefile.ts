/** One line of a Corefile with the block that it opens: a server, a plugin or an option. */
export interface Directive {
  words: string[];
  block: Directive[];
}

export interface ParsedCorefile {
  directives: Directive[];
  syntaxError?: string;
}

/** A quoted string, a comment, a line break or a word. Braces count only as words of their own. */
const TOKEN = /"((?:\\.|[^"\\])*)"|#[^\n]*|\n|[^\s#]+/gs;

/** No real file nests this deep, and the readers of the tree recurse. */
const MAX_DEPTH = 32;

/** Reads as much structure as there is: a broken file is exactly when we need to look at it. */
export function parseCorefile(text: string): ParsedCorefile {
  const directives: Directive[] = [];
  const open: { block: Directive[]; line: number }[] = [];
  let current: Directive | undefined;
  let syntaxError: string | undefined;
  let line = 1;

  const started = (): Directive => {
    if (!current) {
      current = { words: [], block: [] };
      (open.at(-1)?.block ?? directives).push(current);
    }
    return current;
  };

  for (const [token, quoted] of text.matchAll(TOKEN)) {
    if (token === "\n") {
      // A trailing comma carries a list of zones on to the next line.
      if (!current?.words.at(-1)?.endsWith(",")) current = undefined;
    } else if (token === "{") {
      if (open.length === MAX_DEPTH) break;
      current ??= (open.at(-1)?.block ?? directives).at(-1);
      open.push({ block: started().block, line });
      current = undefined;
    } else if (token === "}") {
      if (!open.pop()) syntaxError ??= `line ${line} closes a block that was never opened`;
      current = undefined;
    } else if (!token.startsWith("#")) {
      started().words.push(quoted ?? token);
    }
    line += token.split("\n").length - 1;
  }
  if (open[0]) syntaxError ??= `the block opened on line ${open[0].line} is never closed`;
  return { directives, syntaxError };
}
