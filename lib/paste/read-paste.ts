import { parseServer } from "@/lib/model/address";
import type { Sighting } from "@/lib/model/investigation";
import { defined, unique } from "@/lib/model/lists";
import { Host } from "@/lib/model/names";
import { RECORD_TYPES } from "@/lib/model/wire";
import { FORMS, SERVERS, SYMPTOMS } from "./forms";

const BUSYBOX_MEANING =
  "This is the nslookup of BusyBox 1.29 or later. It skips the search list for a name with a dot, and reports the steps that miss for one without, so it fails on healthy clusters too.";

const ABOUT_DNS =
  /[:#]53\b|lookup|resolv|dns|\bdig\b|getaddrinfo|\bquery[A-Z]|servers could be reached/i;
const AFTER_LOOKUP = {
  symptom: "none",
  meaning:
    "This is about a connection, which is tried only once a name has resolved. It is probably not DNS.",
} as const;

const SLICE_EVENT: Sighting = {
  tool: "a Kubernetes event",
  symptom: "none",
  meaning:
    "The controller could not write a Service's EndpointSlice. A write conflict is retried and does no harm, as long as the slices then match the pods. A run checks that; a watch shows whether failures follow these events.",
  names: [],
  newBusyBox: false,
  nameless: true,
};

/** Undoes what terminals, chats and JSON logs do to text. */
function cleaned(text: string): string {
  return text
    .replace(/\p{Cc}\[[\d;]*m|```/gu, "")
    .replace(/\r\n?|\\n/g, "\n")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]|\\"/g, '"')
    .replace(/^[\s>]+/gm, "");
}

function hostsIn(words: string[]): string[] {
  return unique(defined(words.map((word) => Host.safeParse(word).data)));
}

/** Tools that print each step of the search list name one thing several times over. */
function withoutSearchSteps(names: string[]): string[] {
  const [first = []] = names.map((name) => name.split("."));
  const differs = first.findIndex((label, index) =>
    names.some((name) => name.split(".")[index] !== label),
  );
  const stem = first.slice(0, differs < 0 ? undefined : differs).join(".");
  return names.length > 1 &&
    stem &&
    (names.includes(stem) || names.some((name) => name.startsWith(`${stem}.svc.`)))
    ? [stem]
    : names;
}

function serverIn(text: string): string | undefined {
  // Further down, "Address" lines are answers.
  const [head = ""] = text.split(/^Name:/m);
  const written = SERVERS.map((pattern) => pattern.exec(head)?.[1]?.replace(/#\d+$/, ""));
  return defined(written.map((server) => parseServer(server ?? "")?.address))[0];
}

/** Stack traces are full of words with dots: `socket.gaierror`, `main.go:12`. */
const CODE = /(error|exception)$|\.(go|[cm]?js|ts|py|php|java|rb)(:\d+)*$/i;

/** Words that could be hosts: URLs, host:port and, outside a stack trace, dotted names. */
function guessHosts(text: string, dotted: boolean): string[] {
  const words = text.split(/[\s'"(),;=[\]]+/).map((word) => word.replace(/[.:]+$/, ""));
  const isHost = (word: string): boolean =>
    /^[a-z][\w+:]*:\/\/\w|^[a-z][\w.-]*:\d+$/.test(word) ||
    (dotted && /^[a-z][\w-]*(\.[\w-]+)+$/.test(word));
  return hostsIn(words.filter((word) => isHost(word) && !CODE.test(word))).slice(0, 6);
}

/** The names, if the text is nothing but names, URLs or host:port: one, or several set apart by commas or lines. */
export function plainNames(text: string): string[] | undefined {
  const items = text
    .split(/[,\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
  return items.every((item) => !/\s/.test(item)) ? items : undefined;
}

/** Reads an application's error, or the output of nslookup or dig. */
export function readPaste(pasted: string): Sighting {
  const text = cleaned(pasted);
  if (
    /FailedToUpdateEndpoint|Error updating Endpoint Slices/.test(text) &&
    !/lookup |resolv/i.test(text)
  )
    return SLICE_EVENT;
  const form = FORMS.find(({ sign }) => sign.test(text));
  const named = form?.names.map((pattern) =>
    hostsIn([...text.matchAll(pattern)].map(([, name = ""]) => name)),
  );
  const found = named?.find((names) => names.length > 0);
  const seen = SYMPTOMS.find(({ sign }) => sign.test(text));
  const symptom = seen?.symptom === "no-reply" && !ABOUT_DNS.test(text) ? AFTER_LOOKUP : seen;

  // BIND's nslookup has the same "can't find", but writes its server as ADDRESS#53.
  const newBusyBox =
    /server can't find|Can't find \S+ No answer/.test(text) &&
    /^Address:\s+\S+:53\s*$/m.test(text) &&
    symptom?.symptom === "not-found";
  const type =
    /^;\S+\s+IN\s+(\w+)/m.exec(text)?.[1] ??
    /-(?:type|q)=(\w+)/i.exec(text)?.[1] ??
    /\bquery(Srv|Txt|Ptr|Cname)\b/.exec(text)?.[1];
  const unknown = form
    ? "This output shows no failure."
    : "This is no message that dnstriage knows.";

  const names = found ? withoutSearchSteps(found) : guessHosts(text, !form);
  return {
    tool:
      newBusyBox || /^Address 1:|nslookup: can't resolve/m.test(text)
        ? "BusyBox nslookup"
        : (form?.tool ?? "text"),
    symptom: symptom?.symptom ?? "none",
    meaning: newBusyBox ? BUSYBOX_MEANING : (symptom?.meaning ?? unknown),
    names,
    // When no server replies at all, it matters little what was asked.
    nameless: (names.length === 0 && symptom?.symptom === "no-reply") || undefined,
    server: serverIn(text),
    type: RECORD_TYPES.find((known) => known === type?.toUpperCase()),
    newBusyBox,
  };
}
