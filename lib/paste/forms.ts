import type { Sighting } from "@/lib/model/investigation";

const NAME = String.raw`([^\s'"(),:;\\]+)`;

function patterns(...sources: string[]): RegExp[] {
  return sources.map((source) => new RegExp(source.replace(/\bNAME\b/, NAME), "gim"));
}

/** How each tool reports a lookup. The first form whose sign is in the text is taken. */
export const FORMS: { tool: string; sign: RegExp; names: RegExp[] }[] = [
  {
    tool: "dig",
    sign: /<<>> DiG|^;; (->>HEADER|QUESTION)/m,
    names: patterns(
      String.raw`^;NAME\s+IN\s`,
      String.raw`<<>> DiG.*<<>>(?: [@+]\S+| -\w \S+| (?:A|AAAA|CNAME|SRV|PTR|TXT)\b)* NAME`,
    ),
  },
  {
    tool: "nslookup",
    sign: /nslookup|server can't find|^Server:\s/im,
    names: patterns(
      String.raw`nslookup(?: +-\S+)* +NAME`,
      "can't resolve 'NAME'",
      "can't find NAME:",
      String.raw`^Name:\s+NAME`,
    ),
  },
  { tool: "Go", sign: /\blookup \S+( on \S+)?: /, names: patterns("lookup NAME(?: on \\S+)?: ") },
  { tool: "PHP", sign: /php_network_getaddresses/, names: patterns("getaddrinfo for NAME failed") },
  {
    tool: "Node.js",
    sign: /\b(getaddrinfo|query\w+) E[A-Z_]+\b/,
    names: patterns(String.raw`(?:getaddrinfo|query\w+) E[A-Z_]+ NAME`),
  },
  {
    tool: "Java",
    sign: /UnknownHostException/,
    names: patterns("Failed to resolve 'NAME'", String.raw`UnknownHostException: NAME(?::|\s*$)`),
  },
  {
    tool: "Python",
    sign: /gaierror|\[Errno -\d\]|NameResolutionError|could not translate host name/,
    names: patterns(
      "Failed to resolve 'NAME'",
      "host='NAME'",
      'host name "NAME"',
      "connect to host NAME:",
    ),
  },
  {
    tool: "curl",
    sign: /Could(n't| not) resolve host|Resolving timed out/i,
    names: patterns("resolve host:? '?NAME"),
  },
];

/** In order: a timeout is often wrapped in words that say "not found". */
export const SYMPTOMS: { symptom: Sighting["symptom"]; sign: RegExp; meaning: string }[] = [
  {
    symptom: "no-reply",
    sign: /connection refused|unreachable|no route to host|operation not permitted|ECONNREFUSED/i,
    meaning:
      "The query was turned away before any DNS server read it. A Service with no endpoint does that, and so does a firewall.",
  },
  {
    symptom: "no-reply",
    sign: /i\/o timeout|timed out|ETIMEOUT|no servers could be reached/i,
    meaning:
      "No reply came in time. That is the way to the server, or the server's way to its upstream, and not the name.",
  },
  {
    symptom: "server-failure",
    sign: /server misbehaving|SERVFAIL|\bE?REFUSED\b/,
    meaning:
      "The server replied that it could not answer. Usually its upstream is failing, or it is overloaded.",
  },
  {
    symptom: "unclear",
    sign: /EAI_AGAIN|Temporary failure in name resolution|Try again|\[Errno -3\]/i,
    meaning:
      "The resolver got a timeout or SERVFAIL. DNS did not say that the name is missing: it failed to say anything.",
  },
  {
    symptom: "not-found",
    sign: /no such host|ENOTFOUND|ENODATA|NXDOMAIN|No answer|ANSWER: 0|not known|does not resolve|No address associated|\[Errno -[25]\]/i,
    meaning:
      "The server replied that there is no such name or record, for each step of the search list that was tried.",
  },
  {
    symptom: "unclear",
    sign: /can't resolve|resolve host|UnknownHostException|gaierror|getaddrinfo/i,
    meaning:
      "The lookup failed. This message is the same for a missing name and for a server that did not reply.",
  },
];

/** Where the server is named: nslookup, dig, Go. */
export const SERVERS = [
  /^Address(?: 1)?:\s+(\S+)/m,
  /^Server:\s+(\S+)/m,
  /^;; SERVER: ([^\s#]+)/m,
  /communications error to ([^\s#]+)/,
  /lookup \S+ on (\S+?): /,
];
