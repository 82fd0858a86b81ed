import { z } from "zod";
import { unique } from "./lists";
import { Host } from "./names";
import { RECORD_TYPES } from "./wire";

export const MAX_NODES = 6000;
/** A watch keeps a probe on each of its nodes all along. */
export const MAX_WATCHED_NODES = 200;
export const MAX_NAMES = 10;
export const MAX_PASTE = 8000;
const WATCH_RANGE = "a watch lasts from 1 second to 12 hours, as in 60s, 15m or 2h";

/** `kubectl get nodes -o name` prints `node/NAME`. */
const NodeName = z
  .string()
  .trim()
  .toLowerCase()
  .transform((name) => name.replace(/^nodes?\//, ""))
  .pipe(
    z
      .string()
      .regex(/^[a-z0-9][a-z0-9.-]{0,252}$/, "a node's name holds only letters, digits, - and ."),
  );

/** The body of `POST /api/runs`. */
export const RunRequest = z
  .strictObject({
    context: z.string().trim().max(500).optional(),
    nodes: z
      .array(NodeName)
      .max(MAX_NODES, `a run takes at most ${MAX_NODES} nodes`)
      .transform(unique)
      .default([]),
    selector: z.string().trim().max(1000).optional(),
    /** Every node, however many, and not a sample. */
    all: z.boolean().default(false),
    names: z
      .array(Host)
      .max(MAX_NAMES, `a run takes at most ${MAX_NAMES} names`)
      .transform(unique)
      .default([]),
    type: z.string().trim().toUpperCase().pipe(z.enum(RECORD_TYPES)).optional(),
    fresh: z.boolean().default(false),
    paste: z.string().trim().max(MAX_PASTE, "at most 8,000 characters can be pasted").optional(),
    like: z
      .string()
      .trim()
      .toLowerCase()
      .max(400)
      .transform((text) => text.replace(/\/pods?\//, "/"))
      .pipe(
        z.string().regex(/^[a-z0-9][a-z0-9-]*\/[a-z0-9][a-z0-9.-]*$/, "write it as NAMESPACE/POD"),
      )
      .optional(),
    exec: z.boolean().default(false),
    hostNetwork: z.boolean().default(false),
    watchSeconds: z
      .number(WATCH_RANGE)
      .int(WATCH_RANGE)
      .min(1, WATCH_RANGE)
      .max(12 * 3600, WATCH_RANGE)
      .optional(),
    /** The report that this run repeats, to compare with. */
    previous: z
      .string()
      .regex(/^[0-9a-f]{32}$/, "not a report's id")
      .optional(),
  })
  .refine(({ exec, like }) => like || !exec, "exec needs the pod to ask from: give `like` too");
export type RunRequest = z.output<typeof RunRequest>;
export type RunRequestInput = z.input<typeof RunRequest>;
