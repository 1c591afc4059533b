// The open requests in the order in which a person should look at them. The API lists them oldest first, so a long
// queue is read in parts, and what is urgent is found however many older requests there are.
import type { RequestFilter } from '../api/inputs.ts';
import { collect, type Fetch } from '../api/pages.ts';
import type { AsSummary, CountedPage, RequestSummary } from '../api/summaries.ts';
import { isAlarm } from '../policy/flags.ts';
import { count, listed } from '../values/prose.ts';
import { TROUBLES } from './words.ts';

export type QueueFilter = Pick<RequestFilter, 'task' | 'user' | 'session' | 'kind'>;
type List = (filter: RequestFilter & AsSummary) => Promise<CountedPage<RequestSummary>>;

export interface Queue {
  /** Those that the caller can decide now, most urgent first. */
  yours: RequestSummary[];
  others: RequestSummary[];
  /** How many are open, listed or not. */
  total: number;
  /** How many of those the caller can decide. Undefined if too many are open for the server to tell. */
  totalYours: number | undefined;
}

type Ranked = Pick<RequestSummary, 'kind' | 'flags' | 'created_at'>;

const rankOf = ({ kind, flags }: Ranked): number => (TROUBLES.includes(kind) ? 0 : 2) + (flags.some(isAlarm) ? 0 : 1);

/** Trouble comes first, then what has an alarm, then the oldest. */
export function byUrgency(a: Ranked, b: Ranked): number {
  return rankOf(a) - rankOf(b) || Date.parse(a.created_at) - Date.parse(b.created_at);
}

/** Like `collect`, and keeps the count that came with the first page. */
export async function collectCounted<Item>(
  fetch: (...paging: Parameters<Fetch<Item>>) => Promise<CountedPage<Item>>,
  most: number,
): Promise<CountedPage<Item>> {
  let total: number | undefined;
  const all = await collect(async (paging) => {
    const page = await fetch(paging);
    total ??= page.total;
    return page;
  }, most);
  return { ...all, total };
}

/** The oldest `size` that the caller can decide, and up to `size` or so of those that lie between or after them. */
async function loadPart(list: List, filter: RequestFilter, size: number): Promise<Queue> {
  const read = (more: RequestFilter, most: number): Promise<CountedPage<RequestSummary>> =>
    collectCounted((paging) => list({ ...filter, ...more, ...paging, view: 'summary' }), most);
  const open = await read({ status: 'open' }, 2 * size);
  const yours = open.items.length === 0 ? open : await read({ decidable: true }, size);
  const ids = new Set(yours.items.map(({ id }) => id));
  // Past the last one of the caller's that was read, there is no telling whose a request is.
  const last = yours.next === null ? -1 : open.items.findIndex(({ id }) => id === yours.items.at(-1)?.id);
  const others = open.items.slice(0, last === -1 ? undefined : last).filter(({ id }) => !ids.has(id));
  const totalYours = yours.next === null ? yours.items.length : yours.total;
  // A request can open between the two readings.
  const total = Math.max(open.total ?? 0, (totalYours ?? ids.size) + (open.next === null ? others.length : 0));
  return { yours: yours.items, others: others.slice(0, size), total, totalYours };
}

export const isWhole = ({ yours, others, total }: Queue): boolean => yours.length + others.length >= total;

/** At least the `size` most urgent that the caller can decide, or all of them, and the same of the others after those. */
export async function loadQueue(list: List, filter: QueueFilter, size: number): Promise<Queue> {
  const oldest = await loadPart(list, filter, size);
  const urgent = [{ flagged: true }, ...(filter.kind ? [] : TROUBLES.map((kind) => ({ kind })))];
  const more = isWhole(oldest) ? [] : urgent.map((part) => loadPart(list, { ...filter, ...part }, size));
  const parts = [oldest, ...(await Promise.all(more))];
  const seen = new Set<string>();
  const merged = (side: 'yours' | 'others'): RequestSummary[] =>
    parts
      .flatMap((part) => part[side])
      .filter(({ id }) => !seen.has(id) && seen.add(id))
      .toSorted(byUrgency);
  return { ...oldest, yours: merged('yours'), others: merged('others') };
}

/** Such as `62 requests need you. 3 wait for others.` */
export function describeQueue({ yours, total, totalYours }: Queue): string {
  if (totalYours === undefined) return `${total} requests are open, and at least ${yours.length} of them need you.`;
  const rest = total - totalYours;
  const own = totalYours === 0 ? 'No request' : count(totalYours, 'request');
  const others = rest > 0 ? ` ${rest} ${rest === 1 ? 'waits' : 'wait'} for others.` : '';
  return `${own} ${totalYours > 1 ? 'need' : 'needs'} you.${others}`;
}

/** Such as `1 of 2 approvals so far: you.` Null where one approval is enough. */
export function describeVotes({ approvals, votes }: RequestSummary, viewer?: string): string | null {
  if (approvals === null || approvals.needed < 2) return null;
  if (votes.length === 0) return `Needs ${approvals.needed} approvals. None so far.`;
  const voters = [...(votes.some((id) => id === viewer) ? ['you'] : []), ...votes.filter((id) => id !== viewer)];
  return `${approvals.counted} of ${approvals.needed} approvals so far: ${listed(voters, 5)}.`;
}

/** For a request among `others`. */
export const whyNotYours = ({ obstacle }: RequestSummary): string => obstacle ?? 'It cannot be decided just now.';
