// Everything that waits for a person, most urgent first.
import { collect } from '../../core/api/pages.ts';
import type { AgentView, BreakerView } from '../../core/api/policy-views.ts';
import type { RequestKind } from '../../core/api/requests.ts';
import type { RequestSummary, TaskSummary } from '../../core/api/summaries.ts';
import type { Page } from '../../core/api/views.ts';
import { BelayerError } from '../../core/errors/refusal.ts';
import { describeVotes, isWhole, loadQueue, whyNotYours, type Queue } from '../../core/view/queue.ts';
import { REQUEST_TITLES, RESTORE, TROUBLES } from '../../core/view/words.ts';
import { Badge, TierBadge } from '../parts/badge.tsx';
import { Countdown, Relative } from '../parts/time.tsx';
import { requestLink, taskLink, type Query } from '../route.ts';
import { client } from '../session.ts';
import { aboutTask, type Entry } from './entry.tsx';

export const SECTIONS = ['Needs attention', 'About to run', 'Waiting for your decision', 'Waiting for others'] as const;
export type Waiting = Entry & { section: string };

const [ATTENTION, STAGED, DECISION, OTHERS] = SECTIONS;

function requestEntry(request: RequestSummary, viewer: string, isYours: boolean): Waiting {
  const { id, kind, expires_at: expires } = request;
  const isTrouble = TROUBLES.includes(kind);
  return {
    id,
    section: !isYours ? OTHERS : isTrouble ? ATTENTION : DECISION,
    href: requestLink(id),
    title: request.summary,
    badge:
      kind === 'confirm' ? (
        <TierBadge tier={request.tier} />
      ) : (
        <Badge tone={isTrouble ? 'bad' : 'info'}>{REQUEST_TITLES[kind]}</Badge>
      ),
    about: [request.amount, aboutTask(request, request.task)].filter(Boolean).join(' · '),
    wait: describeVotes(request, viewer),
    note: isYours ? undefined : whyNotYours(request),
    aside: [expires ? 'Expires ' : 'Asked ', <Relative time={expires ?? request.created_at} />],
    flags: request.flags,
  };
}

function stagedEntries(task: TaskSummary): Waiting[] {
  const step = task.current;
  if (!step?.runs_at) return [];
  const entry = {
    // One row serves all the windows of a task, which can come every few seconds.
    id: `staged ${task.id}`,
    section: STAGED,
    href: taskLink(task.id),
    title: step.summary,
    badge: <TierBadge tier={step.tier} />,
    about: aboutTask(task, task.id),
    aside: ['Runs in ', <Countdown until={step.runs_at} />],
    flags: step.flags,
  };
  return [entry];
}

function policyEntries(breakers: BreakerView[], agents: AgentView[]): Waiting[] {
  const entry = (page: string, label: string, title: string, about: string): Waiting => {
    const badge = <Badge tone={page === 'breakers' ? 'bad' : 'warn'}>{label}</Badge>;
    return { id: title, section: ATTENTION, href: `#/${page}`, title, badge, about };
  };
  return [
    ...breakers
      .filter(({ status }) => status === 'tripped')
      .map(({ id, tools }) =>
        id === RESTORE.id
          ? entry('breakers', 'Breaker', 'The ledger has lost commits', `${RESTORE.holds} is held by ${id}`)
          : entry('breakers', 'Breaker', `${id} has tripped`, `Halts ${tools.join(', ')}`),
      ),
    ...agents
      .filter(({ widenings }) => widenings.length > 0)
      .map(({ id }) => entry('agents', 'Agent', `${id} asks for more than it has`, 'An operator must accept it')),
    ...agents
      .filter((agent) => agent.review_overdue)
      .map((agent) => entry('agents', 'Agent', `${agent.id} is overdue for review`, `Due on ${agent.review_by}`)),
  ];
}

/** Some lists are for some roles only. */
async function ifAllowed<Item>(page: Promise<Page<Item>>): Promise<Item[]> {
  try {
    return (await page).items;
  } catch (error) {
    if (error instanceof BelayerError && error.code === 'forbidden') return [];
    throw error;
  }
}

export const isFiltered = ({ user, task, session, kind }: Query): boolean => [user, task, session, kind].some(Boolean);

export function queueFor({ user, task, session, kind }: Query, size: number): Promise<Queue> {
  const filter = { user, task, session, kind: kind as RequestKind | undefined };
  return loadQueue((part) => client.requests(part), filter, size);
}

export async function loadWaiting(
  query: Query,
  size: number,
  viewer: string,
): Promise<{ entries: Waiting[]; queue: Queue; hasMore: boolean }> {
  const { user, task, session, kind } = query;
  const filter = { user, task, session, status: 'staged', view: 'summary' } as const;
  const [queue, staged, breakers, agents] = await Promise.all([
    queueFor(query, size),
    kind ? undefined : collect((paging) => client.tasks({ ...filter, ...paging }), size),
    isFiltered(query) ? [] : ifAllowed(client.breakers()),
    isFiltered(query) ? [] : ifAllowed(client.agents()),
  ]);
  return {
    entries: [
      ...queue.yours.map((request) => requestEntry(request, viewer, true)),
      ...queue.others.map((request) => requestEntry(request, viewer, false)),
      ...(staged?.items.toReversed().flatMap(stagedEntries) ?? []),
      ...policyEntries(breakers, agents),
    ],
    queue,
    hasMore: !isWhole(queue) || Boolean(staged?.next),
  };
}
