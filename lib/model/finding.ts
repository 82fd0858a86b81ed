import { z } from "zod";
import { Labels } from "./selector";

export const Hop = z.enum(["pod", "nameserver", "service", "dns-pods", "upstream"]);
export type Hop = z.infer<typeof Hop>;

/** Points at a part of the same report. */
export const Reference = z.object({
  kind: z.enum([
    "cell",
    "node",
    "pod",
    "service",
    "slice",
    "event",
    "config",
    "log",
    "policy",
    "trace",
    "timeline",
  ]),
  id: z.string(),
  /** For a log, the index of the line. */
  line: z.number().optional(),
});
export type Reference = z.infer<typeof Reference>;

export const Evidence = z.object({
  text: z.string(),
  /** Words of the cluster's own, such as a log line. */
  quote: z.string().optional(),
  ref: Reference,
});
export type Evidence = z.infer<typeof Evidence>;

export const Step = z.object({ text: z.string(), command: z.string().optional() });
export type Step = z.infer<typeof Step>;

export const Finding = z.object({
  cause: z.string(),
  severity: z.enum(["critical", "warning", "info"]),
  title: z.string(),
  /** Who is affected, what they share, and why the evidence points here. */
  summary: z.string(),
  /** Where the fault sits; empty if cluster-wide. */
  nodes: z.array(z.string()),
  sharedLabels: Labels.optional(),
  /** The typed names whose trouble it explains. */
  names: z.array(z.string()).default([]),
  /** The hop of the path that does not get through. */
  hop: Hop.optional(),
  confidence: z.enum(["confirmed", "likely", "possible"]),
  evidence: z.array(Evidence),
  confirm: z.array(Step),
  fix: z.array(Step),
  notRuledOut: z.array(z.string()),
  /** Set when restarting DNS would make things worse. */
  restartWarning: z.string().optional(),
  /** Findings that follow from this one. */
  effects: z.array(z.object({ cause: z.string(), title: z.string() })),
  /** Where the product explains the cause, relative to the server. */
  help: z.string(),
});
export type Finding = z.infer<typeof Finding>;
