import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { REQUEST_TITLES } from '../../core/view/words.ts';
import { anyTask, useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { Filters } from '../parts/filters.tsx';
import { Empty, Loaded, Page, usePaging } from '../parts/page.tsx';
import type { Query } from '../route.ts';
import { EntryRow } from './entry.tsx';
import { loadWaiting, SECTIONS, type Waiting } from './waiting.tsx';

const ARRIVED = 'Since you opened this page';

const FIELDS = [
  { name: 'kind', label: 'Kind', options: [['', 'Any'] as const, ...Object.entries(REQUEST_TITLES)] },
  { name: 'user', label: 'User' },
  { name: 'task', label: 'Task' },
  { name: 'session', label: 'Session' },
];

/** Rows never move by themselves: one that is settled keeps its place, and a new one joins at the end. */
function useHeld(entries: Waiting[], key: string): Waiting[] {
  const held = useRef({ key, rows: new Map<string, Waiting>() });
  if (held.current.key !== key) held.current = { key, rows: new Map() };
  const { rows } = held.current;
  const isFresh = rows.size === 0;
  for (const entry of entries) {
    rows.set(entry.id, { ...entry, section: rows.get(entry.id)?.section ?? (isFresh ? entry.section : ARRIVED) });
  }
  return [...rows.values()];
}

export function InboxPage({ query }: { query: Query }): VNode {
  const paging = usePaging();
  const key = JSON.stringify([query, paging.size]);
  const loading = useLoad(async () => ({ key, ...(await loadWaiting(query, paging.size)) }), key, anyTask);
  const [sortings, setSortings] = useState(0);
  const entries = loading.value?.items ?? [];
  const rows = useHeld(entries, `${loading.value?.key} ${sortings}`);
  const open = new Set(entries.map(({ id }) => id));
  const arrived = rows.filter(({ id, section }) => section === ARRIVED && open.has(id)).length;
  const hasChanged = arrived > 0 || rows.length > open.size;
  return (
    <Page title="Inbox" count={open.size}>
      <Filters page="" query={query} fields={FIELDS}>
        <span role="status">
          {hasChanged && (
            <Button onPress={() => setSortings(sortings + 1)}>
              {arrived > 0 ? `Sort in ${arrived} new` : 'Clear what is settled'}
            </Button>
          )}
        </span>
      </Filters>
      <Loaded from={loading}>
        {({ next }) => (
          <>
            {rows.length === 0 && (
              <Empty title={Object.keys(query).length > 0 ? 'Nothing fits these filters' : 'Nothing needs you'}>
                A request appears here as soon as a task needs a person.
              </Empty>
            )}
            {[...SECTIONS, ARRIVED].map((section) => {
              const own = rows.filter((row) => row.section === section);
              return own.length === 0 ? null : (
                <section key={section} class="group" aria-label={section}>
                  <h2>{section}</h2>
                  <ul class="entries">
                    {own.map((row) => (
                      <EntryRow key={row.id} entry={row} isGone={!open.has(row.id)} />
                    ))}
                  </ul>
                </section>
              );
            })}
            {paging.more(next)}
          </>
        )}
      </Loaded>
    </Page>
  );
}
