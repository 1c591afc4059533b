import type { VNode } from 'preact';
import type { TaskFilter } from '../../core/api/inputs.ts';
import type { TaskSummary } from '../../core/api/summaries.ts';
import type { TaskStatus } from '../../core/api/views.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { REQUEST_TITLES, TASK_WORDS, untilOf } from '../../core/view/words.ts';
import { useLoad } from '../load.ts';
import { TaskBadge } from '../parts/badge.tsx';
import { Button } from '../parts/button.tsx';
import { besideFilters, Filters, isDay, type FilterField } from '../parts/filters.tsx';
import { Empty, Loaded, Page, usePaging } from '../parts/page.tsx';
import { Relative } from '../parts/time.tsx';
import { taskLink, type Query } from '../route.ts';
import { client } from '../session.ts';
import { aboutTask, chosenId, EntryRow, type Entry } from './entry.tsx';

const STATUSES = Object.entries(TASK_WORDS);

const FIELDS: FilterField[] = [
  { name: 'q', label: 'Find a task', isSearch: true },
  { name: 'status', label: 'Status', options: [['', 'Any'] as const, ...STATUSES] },
  { name: 'user', label: 'User' },
  { name: 'session', label: 'Session' },
  { name: 'tool', label: 'Tool' },
  { name: 'since', label: 'Since', type: 'date' },
  { name: 'until', label: 'Until', type: 'date' },
];

/** The API takes a bare date as a day in UTC, and a person means a day where they are. */
function onLocalDay(day: string | undefined, time: string): string | undefined {
  return day && isDay(day) ? new Date(`${day}T${time}`).toISOString() : day;
}

function filterOf({ q, status, user, session, tool, since, until }: Query): TaskFilter {
  const period = { since: onLocalDay(since, '00:00'), until: onLocalDay(until, '23:59:59.999') };
  return { q, status: status as TaskStatus | undefined, user, session, tool, ...period };
}

function NoTasks({ query }: { query: Query }): VNode {
  const isNarrowed = FIELDS.some(({ name, isSearch }) => !isSearch && query[name]);
  if (query.q) {
    return (
      <Empty title={`No task has all these words${isNarrowed ? ' and fits the filters' : ''}`}>
        Search finds whole words, such as an order number or an address, in a task's description, its steps' summaries
        and their short parameters. Part of a word finds nothing, and masked values are never found.
      </Empty>
    );
  }
  if (isNarrowed) return <Empty title="No task fits these filters">Change one, or clear them.</Empty>;
  return (
    <Empty title="No tasks">
      Start one with <code>belayer run PLAN</code>, or through the API.
    </Empty>
  );
}

function waitOf(task: TaskSummary): Entry['wait'] {
  const { held_up: held, request } = task;
  if (held === null) return request && `Waits for a person: ${REQUEST_TITLES[request.kind].toLowerCase()}.`;
  return [visibleLine(held.message), held.until && [` ${untilOf(task)} `, <Relative time={held.until} />, '.']];
}

function entryOf(task: TaskSummary): Entry {
  const { done, total } = task.counts;
  const items = task.current?.counts;
  return {
    id: task.id,
    href: taskLink(task.id),
    title: task.title || (chosenId(task.id) ?? 'A task with no description'),
    badge: <TaskBadge task={task} />,
    about: aboutTask(task, task.id, `${done} of ${count(total, 'step')} done`),
    wait: waitOf(task),
    counts: items?.total ? items : undefined,
    aside: <Relative time={task.created_at} />,
  };
}

/** Not live: each new task would push every row down. */
export function TasksPage({ query }: { query: Query }): VNode {
  const paging = usePaging();
  const filter = filterOf(query);
  const loading = useLoad(
    () => paging.load((page) => client.tasks({ ...filter, ...page, view: 'summary' })),
    [filter, paging.size],
  );
  return (
    <Page title="Tasks" lead="Newest first.">
      <Filters page="tasks" query={query} fields={FIELDS} failure={loading.failure} onRepeat={loading.reload}>
        <Button onPress={loading.reload}>Refresh</Button>
      </Filters>
      <Loaded from={besideFilters(loading, FIELDS)}>
        {({ items, next }) =>
          items.length === 0 ? (
            <NoTasks query={query} />
          ) : (
            <>
              <ul class="entries">
                {items.map((task) => (
                  <EntryRow key={task.id} entry={entryOf(task)} />
                ))}
              </ul>
              {paging.more(next)}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
