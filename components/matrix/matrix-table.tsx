import { ChevronRight } from "lucide-react";
import { parseAsArrayOf, parseAsString, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import type { Column } from "@/lib/matrix/columns";
import type { Row } from "@/lib/matrix/matrix";
import { groupBy } from "@/lib/model/lists";
import { count } from "@/lib/model/words";
import { MatrixRow } from "./matrix-row";

interface Props {
  label: string;
  columns: Column[];
  /** One group with no title when rows are not grouped. */
  groups: [title: string, rows: Row[]][];
}

function Head({ columns }: { columns: Column[] }): ReactNode {
  const sections = [...groupBy(columns, ({ section }) => section)];
  const inset = (column: Column): string =>
    sections.slice(1).some(([, [first]]) => first === column) ? "pl-3" : "pl-0.5";
  return (
    <thead className="text-left text-xs">
      <tr>
        <th
          rowSpan={2}
          scope="col"
          className="sticky left-0 z-10 w-px bg-card pb-1 pl-4 align-bottom font-medium text-muted"
        >
          From
        </th>
        {sections.map(([section, own]) => (
          <th
            key={section}
            scope="colgroup"
            colSpan={own.length}
            className={`pt-3 pr-0.5 font-medium text-muted last:pr-4 ${inset(own[0])}`}
          >
            <span className="block border-b px-2 pb-1 wrap-anywhere">{section}</span>
          </th>
        ))}
      </tr>
      <tr>
        {columns.map((column) => (
          <th
            key={column.id}
            scope="col"
            className={`pt-1.5 pb-1 align-top font-medium ${inset(column)}`}
          >
            <span className="block w-max max-w-44 px-2 wrap-anywhere">{column.title}</span>{" "}
            <span className="block px-2 font-normal whitespace-nowrap text-muted">
              {column.detail}
            </span>
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function MatrixTable({ label, columns, groups }: Props): ReactNode {
  const [folded, setFolded] = useQueryState(
    "folded",
    parseAsArrayOf(parseAsString).withDefault([]),
  );
  return (
    <div role="group" aria-label={label} tabIndex={0} className="relative overflow-x-auto pb-3.5">
      <table
        aria-label={label}
        className={`border-separate border-spacing-0 ${columns.length === 0 ? "mt-3.5 w-full" : "min-w-full"}`}
      >
        {columns.length > 0 && <Head columns={columns} />}
        {groups.map(([title, rows]) => {
          const open = !folded.includes(title);
          const troubled = rows.filter((row) => row.troubled).length;
          return (
            <tbody key={title}>
              {title && (
                <tr>
                  <th
                    scope="rowgroup"
                    colSpan={Math.max(1, columns.length) + 1}
                    className="pt-2 pb-0.5 text-left"
                  >
                    <button
                      type="button"
                      aria-expanded={open}
                      className="sticky left-0 flex items-center gap-1 py-1 pl-3 text-xs font-medium whitespace-nowrap"
                      onClick={() =>
                        void setFolded(
                          open ? [...folded, title] : folded.filter((each) => each !== title),
                        )
                      }
                    >
                      <ChevronRight
                        aria-hidden
                        className={`size-3.5 text-muted ${open ? "rotate-90" : ""}`}
                      />
                      {title}{" "}
                      <span className="font-normal text-muted">
                        · {count(rows.length, "node")}
                        {troubled > 0 && `, ${troubled} not passing`}
                      </span>
                    </button>
                  </th>
                </tr>
              )}
              {open &&
                rows.map((row) => <MatrixRow key={row.node.name} row={row} columns={columns} />)}
            </tbody>
          );
        })}
      </table>
    </div>
  );
}
