import fc from "fast-check";
import { expect, test } from "vitest";
import { groupLines } from "@/lib/diagnosis/digest";
import { redactConfig } from "@/lib/model/redact";
import { parseCorefile } from "./corefile";
import { expandImports } from "./corefile-imports";
import { meaningOf } from "./corefile-meaning";
import { parseLog } from "./logs";
import { parseMetrics } from "./metrics";

function read(corefile, others = {}) {
  const { servers, used } = expandImports(
    "/etc/dns/Corefile",
    new Map(Object.entries({ "/etc/dns/Corefile": corefile, ...others })),
  );
  return { ...meaningOf(servers), used: [...used.keys()] };
}

test.each([
  [
    "a domain as the plugin's argument",
    ".:53 {\n kubernetes corp.internal. in-addr.arpa 10.0.0.0/8\n}",
    { domains: ["corp.internal"], ports: [53] },
  ],
  [
    "a domain as the server's zone",
    "dns://cluster.local:5353 {\n kubernetes\n}\n.:53 {\n}",
    { domains: ["cluster.local"], ports: [5353] },
  ],
  [
    "a BOM, CRLF and comments",
    "\uFEFF# {\r\n.:53 { # }\r\n kubernetes a.local\r\n}\r\n",
    { domains: ["a.local"], ports: [53] },
  ],
  [
    "forward zones",
    "a.test:53, b.test {\n forward . 192.0.2.1\n}\n. {\n forward c.test 192.0.2.2\n forward . /etc/resolv.conf {\n max_concurrent 9\n }\n}",
    {
      forwards: [
        { zone: "a.test", to: ["192.0.2.1"] },
        { zone: "b.test", to: ["192.0.2.1"] },
        { zone: "c.test", to: ["192.0.2.2"] },
        { zone: ".", to: ["/etc/resolv.conf"], maxConcurrent: 9 },
      ],
    },
  ],
  [
    "a snippet",
    "(out) {\n forward . 192.0.2.1\n}\n. {\n import out\n}",
    { forwards: [{ zone: ".", to: ["192.0.2.1"] }] },
  ],
  [
    "a node cache's placeholders",
    ". {\n bind 169.254.20.10 __PILLAR__DNS__SERVER__\n}",
    { binds: ["169.254.20.10"] },
  ],
  ["a file that imports itself", "import Corefile\nimport Corefile", { domains: [] }],
])("%s", (_name, text, expected) => expect(read(text)).toMatchObject(expected));

test.each(["custom/*.server", "/etc/dns/custom/*.server"])("follows import %s", (glob) => {
  const files = {
    "/etc/dns/custom/a.server": "a.test {\n forward . 192.0.2.1\n}",
    "/etc/dns/custom/b.txt": "b.test {\n}",
  };
  expect(read(`import ${glob}`, files)).toMatchObject({
    used: ["/etc/dns/Corefile", "/etc/dns/custom/a.server"],
    forwards: [{ zone: "a.test" }],
  });
});

test.each([
  [". {\n cache {\n}", "the block opened on line 1 is never closed"],
  [". {\n}\n}", "line 3 closes a block that was never opened"],
  ['. {\n template IN A {\n answer "{{ .Name }} \\" } 60"\n }\n}', undefined],
])("syntax of %j", (text, error) => expect(parseCorefile(text).syntaxError).toBe(error));

const soup = (...words) =>
  fc
    .array(fc.oneof(fc.constantFrom(...words, "\n"), fc.string({ unit: "binary" })), {
      maxLength: 60,
      size: "max",
    })
    .map((all) => all.join(" "));

test("the Corefile readers never throw", () => {
  const text = soup(
    "{",
    "}",
    '"',
    "\\",
    "#",
    "import",
    "Corefile",
    "*",
    "[",
    "(a)",
    "a",
    "forward",
    "kubernetes",
    "bind",
    ".",
    ":53",
    ",",
    "secret",
  );
  fc.assert(
    fc.property(text, (corefile) => {
      expect(read(corefile).used).toContain("/etc/dns/Corefile");
      expect(redactConfig(corefile).split("\n")).toHaveLength(corefile.split("\n").length);
    }),
    { seed: 53, numRuns: 500 },
  );
});

test("the log readers never throw, and keep only lines with a time", () => {
  const text = soup(
    "\n2030-01-01T00:00:00.123456789Z",
    "\n2030-13-45T99",
    "[ERROR]",
    "9 errors like '",
    "plugin/loop: Loop (",
    "token=",
  );
  fc.assert(
    fc.property(text, (raw) => {
      const lines = parseLog(raw);
      expect(lines.every(({ at }) => at === "2030-01-01T00:00:00.123Z")).toBe(true);
      expect(groupLines([{ name: "p", container: "c", lines }]).length).toBeLessThanOrEqual(
        lines.length,
      );
    }),
    { seed: 53, numRuns: 500 },
  );
});

test("metrics are read under their old and new names", () => {
  const text = [
    "# HELP coredns_reload_failed_total Counter",
    "coredns_reload_failed_total 2",
    "coredns_forward_max_concurrent_rejects_total 1e+03",
    'coredns_forward_healthcheck_failures_total{to="192.0.2.1:53"} 4',
    'coredns_proxy_healthcheck_failures_total{proxy_name="forward",to="192.0.2.2:53"} 5',
  ].join("\n");
  expect(parseMetrics("p", text)).toEqual({
    pod: "p",
    failedReloads: 2,
    concurrencyRejects: 1000,
    upstreams: ["192.0.2.1:53", "192.0.2.2:53"],
  });
});
