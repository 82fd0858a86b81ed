import { z } from "zod";
import { unique } from "./lists";
import { Host } from "./names";
import { RECORD_TYPES } from "./wire";

export const MAX_NODES = 200;
export const MAX_NAMES = 10;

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
export const RunRequest = z.strictObject({
  context: z.string().trim().max(500).optional(),
  nodes: z
    .array(NodeName)
    .max(MAX_NODES, `a run takes at most ${MAX_NODES} nodes`)
    .transform(unique)
    .default([]),
  selector: z.string().trim().max(1000).optional(),
  names: z
    .array(Host)
    .max(MAX_NAMES, `a run takes at most ${MAX_NAMES} names`)
    .transform(unique)
    .default([]),
  type: z.string().trim().toUpperCase().pipe(z.enum(RECORD_TYPES)).optional(),
  fresh: z.boolean().default(false),
  like: z.never("testing as another pod is not supported yet").optional(),
  watchSeconds: z.never("watching over time is not supported yet").optional(),
});
export type RunRequest = z.output<typeof RunRequest>;
export type RunRequestInput = z.input<typeof RunRequest>;
