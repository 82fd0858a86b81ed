import { isAddress, reverseName } from "@/lib/model/address";
import { Report } from "@/lib/model/report";
import { isTimeField, mapStrings } from "@/lib/model/strings";
import { Aliases } from "./aliases";
import { privateNamesIn } from "./private-names";
import { isPublic, looksLikeHost } from "./public-words";

/** What may be an IPv6 address, or else a word with its dots and dashes. */
const TOKEN =
  /(?<!\w)((?:[\da-f]{0,4}:){2,7}(?:(?:\d+\.){3}\d+|[\da-f]{1,4})?)(?![\w-])|\w+(?:(?:\.|-+)\w+)*/gi;
/** A name may follow an escape with no space between, as in `name%3Dworker-1`. */
const ESCAPE = /(%[\dA-F]{2}|\\[nrt])/i;
const DASHED_V6 = /^[\da-f]{4}(-[\da-f]{0,4}){2,7}$/i;
const REVERSED_V4 = /^((?:\d+\.){4})in-addr\.arpa$/i;
/** Clouds and pod records write an address with dashes. */
const V4 = /((?<!\d)\d{1,3}(?:\.\d{1,3}){3}(?!\d)|(?<!\d)\d{1,3}(?:-\d{1,3}){3}(?!\d))/;
const MAX_NAME_PARTS = 16;

/** Replaces one report's names and addresses, the same way wherever they stand. */
export class Mask {
  private readonly aliases: Aliases;
  private readonly names: Map<string, string>;
  private readonly done = new Map<string, string>();

  constructor(private readonly source: Report) {
    // No copy that is masked carries the report's id.
    this.aliases = new Aliases(source.id);
    this.names = privateNamesIn(source);
  }

  report(): Report {
    const masked = mapStrings(Report, this.source, (text, field) =>
      isTimeField(field) || field === "cause" || field === "help" ? text : this.text(text),
    );
    const { imported, snapshot } = masked;
    const server = "a masked address";
    return {
      ...masked,
      ranBy: undefined,
      imported: imported && { at: imported.at },
      snapshot: { ...snapshot, server },
    };
  }

  text(text: string): string {
    const known = this.done.get(text);
    if (known !== undefined) return known;
    const { context } = this.source;
    // A context may be an ARN, or hold spaces. One that is a plain word is replaced as a word.
    const pieces = /^[\w-]*$/.test(context) ? [text] : text.split(context);
    const masked = pieces
      .map((piece) =>
        piece
          .split(ESCAPE)
          .map((part, index) => (index % 2 === 1 ? part : this.tokens(part)))
          .join(""),
      )
      .join(this.word(context, true));
    this.done.set(text, masked);
    return masked;
  }

  private tokens(text: string): string {
    return text.replace(TOKEN, (token, v6?: string) => (v6 ? this.colons(v6) : this.word(token)));
  }

  /** A colon of the sentence may cling to an address. A time of day is no address at all. */
  private colons(token: string): string {
    const address = [token, token.replace(/:$/, ""), token.replace(/^:/, "")].find(isAddress);
    if (address) return token.replace(address, this.aliases.address(address));
    return token.replace(/[^:]+/g, (word) => this.word(word));
  }

  private word(word: string, isContext = word === this.source.context): string {
    if (this.names.get(word.toLowerCase()) === "node")
      return this.aliases.name("node", word.toLowerCase());
    if (isContext) return this.aliases.name("cluster", word);
    const reversed = REVERSED_V4.exec(word)?.[1]?.split(".").slice(0, 4).reverse().join(".");
    if (reversed && isAddress(reversed)) return reverseName(this.aliases.address(reversed));
    const v6 = DASHED_V6.test(word) && word.replaceAll("-", ":");
    if (v6 && isAddress(v6)) return this.aliases.address(v6).replaceAll(":", "-");
    const isHost = looksLikeHost(word);
    const label = (each: string): string =>
      isHost && each && !isPublic(each) ? this.alias(each.toLowerCase()) : this.within(each);
    if (!isHost && this.names.has(word)) return this.alias(word);
    return word
      .split(V4)
      .map((part, index) => {
        const address = part.replaceAll("-", ".");
        if (index % 2 === 0 || !isAddress(address)) return part.split(".").map(label).join(".");
        return this.aliases.address(address).replaceAll(".", part.includes("-") ? "-" : ".");
      })
      .join("");
  }

  /** Names are built from names: a pod's from its workload's, a probe's from its node's. */
  private within(label: string): string {
    if (isPublic(label)) return label;
    const parts = label.split(/(?<=[-_])|(?=[-_])/);
    let masked = "";
    for (let start = 0; start < parts.length;) {
      let end = Math.min(parts.length, start + 2 * MAX_NAME_PARTS);
      const run = (): string => parts.slice(start, end).join("");
      while (end > start + 1 && !this.isPrivate(run())) end--;
      masked += this.isPrivate(run()) ? this.alias(run().toLowerCase()) : run();
      start = end;
    }
    return masked;
  }

  /** Names are in lower case, so a namespace called `service` leaves our own word Service alone. */
  private isPrivate(word: string): boolean {
    const kind = this.names.get(word.toLowerCase());
    return (
      kind === "node" ||
      (kind !== undefined && (this.names.has(word) || !/^[A-Z][a-z]+s?$|^[A-Z]{2,8}$/.test(word)))
    );
  }

  private alias(name: string): string {
    return this.aliases.name(this.names.get(name) ?? "name", name);
  }
}
