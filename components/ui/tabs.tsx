import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";

export interface Tab {
  id: string;
  title: ReactNode;
  content: ReactNode;
}

interface Props {
  label: string;
  tabs: Tab[];
  /** An unknown id, as from an old link, gives the first tab. */
  value: string | null;
  onChange(id: string): void;
  /** Controls that sit beside the tabs. */
  children?: ReactNode;
}

export function Tabs({ label, tabs, value, onChange, children }: Props): ReactNode {
  const current = tabs.find(({ id }) => id === value) ?? tabs[0];
  return (
    <Radix.Root value={current?.id} onValueChange={onChange} className="card">
      <div className="flex flex-wrap items-center justify-between gap-x-4 border-b px-2">
        <Radix.List aria-label={label} className="flex overflow-x-auto">
          {tabs.map(({ id, title }) => (
            <Radix.Trigger
              key={id}
              value={id}
              className="flex items-center gap-1.5 border-b-2 border-card px-2 pt-2.5 pb-2 text-sm font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink sm:px-2.5"
            >
              {title}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {children}
      </div>
      {tabs.map(({ id, content }) => (
        <Radix.Content key={id} value={id}>
          {content}
        </Radix.Content>
      ))}
    </Radix.Root>
  );
}
