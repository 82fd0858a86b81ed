import { parseAsString, useQueryStates } from "nuqs";
import { nodeIn } from "@/lib/matrix/matrix";
import type { Focus } from "@/lib/share/condense";

export function useFocus(): Focus {
  const [{ group, cell }] = useQueryStates({ group: parseAsString, cell: parseAsString });
  return { group, cell: cell && nodeIn(cell) };
}
