import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { describeQueue } from '../../core/view/queue.ts';
import { REQUEST_TITLES } from '../../core/view/words.ts';
import { anyTask, useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { besideFilters, Filters } from '../parts/filters.tsx';
import { Empty, Loaded, Page, usePaging } from '../parts/page.tsx';
import type { Query } from '../route.ts';
import { useSession } from '../session.ts';
import { EntryRow } from './entry.tsx';
import { isFiltered, loadWaiting, SECTIONS, type Waiting } from './waiting.tsx';

const ARRIVED = 'Since you opened this page';

const FIELDS = [
  { name: 'kind', label: 'Kind', options: [['', 'Any'] as const, ...Object.entries(REQUEST_TITLES)] },
  { name: 'user', label: 'User' },
  { name: 'task', label: 'Task' },
  { name: 'session', label: 'Session' },
];

/** It neither gains nor loses a line when it comes to need the viewer or ceases to, which would move the rows below. */
function inPlaceOf({ section, note }: Waiting, entry: Waiting): Waiting {
  if (note !== undefined) return { ...entry, section, note: entry.note ?? 'It needs you now.' };
  return { ...entry, section, note, aside: entry.note === undefined ? entry.aside : 'No longer needs you' };
}

/**
 * Rows never move by themselves: one that is settled keeps its place, and a new one joins at the end. Those that
 * "Show more" brings are not new, and go to the end of their own sections.
 */
function useHeld(entries: Waiting[], key: string, size: number | undefined): Waiting[] {
  const held = useRef({ key, size, rows: new Map<string, Waiting>() });
  if (held.current.key !== key) held.current = { key, size, rows: new Map() };
  const { rows } = held.current;
  const isAskedFor = rows.size === 0 || held.current.size !== size;
  held.current.size = size;
  for (const entry of entries) {
    const shown = rows.get(entry.id);
    rows.set(entry.id, shown ? inPlaceOf(shown, entry) : { ...entry, section: isAskedFor ? entry.section : ARRIVED });
  }
  return [...rows.values()];
}

export function InboxPage({ query }: { query: Query }): VNode {
  const { principal } = useSession();
  const paging = usePaging();
  const size = paging.size.rows;
  const fetch = async () => ({ size, ...(await loadWaiting(query, size, principal.id)) });
  const loading = useLoad(fetch, [query, paging.size], anyTask);
  const [sortings, setSortings] = useState(0);
  const { entries = [], queue } = loading.value ?? {};
  const rows = useHeld(entries, JSON.stringify([query, sortings]), loading.value?.size);
  const open = new Map(entries.map(({ id, section }) => [id, section]));
  const arrived = rows.filter(({ id, section }) => section === ARRIVED && open.has(id)).length;
  const hasChanged = rows.some(({ id, section }) => open.get(id) !== section);
  const tidying = rows.length > open.size ? 'Clear what is settled' : 'Sort again';
  return (
    <Page
      title="Inbox"
      lead={queue ? `${isFiltered(query) ? 'Filtered: ' : ''}${describeQueue(queue)}` : '\u00a0'}
      count={queue && (queue.totalYours ?? `${queue.yours.length}+`)}
    >
      <Filters page="" query={query} fields={FIELDS} failure={loading.failure}>
        <span role="status">
          {hasChanged && (
            <Button onPress={() => setSortings(sortings + 1)}>
              {arrived > 0 ? `Sort in ${arrived} new` : tidying}
            </Button>
          )}
        </span>
      </Filters>
      <Loaded from={besideFilters(loading, FIELDS)}>
        {({ hasMore }) => (
          <>
            {rows.length === 0 && (
              <Empty title={isFiltered(query) ? 'Nothing fits these filters' : 'Nothing needs you'}>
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
            {paging.more(hasMore)}
          </>
        )}
      </Loaded>
    </Page>
  );
}
