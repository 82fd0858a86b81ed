import { z } from "zod";

/** The fields that hold a time, anywhere in a report. */
export function isTimeField(field: string): boolean {
  return /^(at|lastSeen|\w+At)$/.test(field);
}

/**
 * Copies a value with each piece of free text changed, the keys of records too. Following the schema
 * leaves enums alone, whatever a node or a label happens to be called.
 */
export function mapStrings<T>(
  schema: z.ZodType<T>,
  value: T,
  change: (text: string, field: string) => string,
): T {
  const visit = (type: z.core.$ZodType, item: unknown, field: string): unknown => {
    if (item === undefined || item === null || typeof item === "number") return item;
    if (type instanceof z.ZodString || type instanceof z.ZodUnion)
      return change(item as string, field);
    if (type instanceof z.ZodArray)
      return (item as unknown[]).map((each) => visit(type.element, each, field));
    if (type instanceof z.ZodObject) {
      const entries = Object.entries(item).filter(([key]) => key in type.shape);
      return Object.fromEntries(
        entries.map(([key, each]) => [key, visit(type.shape[key], each, key)]),
      );
    }
    if (type instanceof z.ZodRecord) {
      return Object.fromEntries(
        Object.entries(item).map(([key, each]) => [
          visit(type.keyType, key, "recordKey"),
          visit(type.valueType, each, field),
        ]),
      );
    }
    if (
      type instanceof z.ZodOptional ||
      type instanceof z.ZodDefault ||
      type instanceof z.ZodNullable
    )
      return visit(type.unwrap(), item, field);
    return item;
  };
  return visit(schema, value, "") as T;
}
