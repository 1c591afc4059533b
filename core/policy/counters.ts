// Which counter each limit and breaker of a policy goes on with. A counter is named after the id that its owner first
// had, and keeps that name, so processes that know one limit or breaker by two ids still share its state and its lock.
import { hashJson } from '../values/hash.ts';
import { maxOf, measureOf } from './limits.ts';
import type { Breaker, Limit } from './schema.ts';

/** A limit or a breaker as the ledger remembers it. */
export interface Counted {
  id: string;
  counter: string;
  /** A limit's unit and `per`. Use cannot pass from one measure to another. All breakers have the same. */
  measure: string;
  /** A hash of its tools and categories. */
  selection: string;
  /** A hash of its maximum, its window and what it does when it is exceeded. */
  terms: string;
}

export interface Register {
  /** Those of the process that started last. */
  current: Counted[];
  /** The latest first. A process with an older policy may start again. */
  earlier: Counted[];
}

type Described = Omit<Counted, 'counter'>;

type Likeness = readonly (keyof Described)[];

/** What makes a limit one that was seen, the surest sign first. A limit that keeps its id and its tools is no rename. */
const LIMIT_LIKENESSES: readonly Likeness[] = [['id', 'selection'], ['selection', 'terms'], ['id']];
/** A breaker that is taken for another only halts too much, so the same tools are enough. */
const BREAKER_LIKENESSES: readonly Likeness[] = [...LIMIT_LIKENESSES, ['selection']];

/** What the keys of all its owners have in common. */
export const seriesOf = ({ counter, measure }: Pick<Counted, 'counter' | 'measure'>): string => `${counter}/${measure}`;

export const counterOf = ({ id, counter }: Pick<Breaker, 'id' | 'counter'>): string => counter ?? id;

function describe({ id, tools, categories }: Limit | Breaker, measure: string, terms: unknown[]): Described {
  const sorted = (names: string[] | undefined): string[] | null => (names ? [...new Set(names)].toSorted() : null);
  return { id, measure, selection: hashJson([sorted(tools), sorted(categories)]), terms: hashJson(terms) };
}

/** No id has a `~`, so a numbered name is never that of another limit or breaker. */
function newCounter({ id, measure }: Described, known: readonly Counted[]): string {
  const used = new Set(known.map(seriesOf));
  let counter = id;
  for (let number = 2; used.has(seriesOf({ counter, measure })); number += 1) counter = `${id}~${number}`;
  return counter;
}

/** What is to be remembered once `limits` are in force. */
export function withCounters(limits: readonly Limit[], seen: Register): Register {
  const described = limits
    .filter(({ per }) => per !== 'call')
    .map((limit) => describe(limit, measureOf(limit), [maxOf(limit), limit.window ?? null, limit.on_exceed]));
  return renewed(seen, described, LIMIT_LIKENESSES);
}

/** The same for breakers. */
export function withBreakerCounters(breakers: readonly Breaker[], seen: Register): Register {
  const described = breakers.map((each) =>
    describe(each, 'breaker', [each.max_calls ?? null, each.max_failures ?? null, each.window]),
  );
  return renewed(seen, described, BREAKER_LIKENESSES);
}

/** No two share a counter, or a call would count twice. */
function renewed(seen: Register, described: readonly Described[], likenesses: readonly Likeness[]): Register {
  const counters = new Map<string, string>();
  const taken = new Set<string>();
  const inherit = (pool: readonly Counted[], fields: Likeness): void => {
    for (const each of described.filter(({ id }) => !counters.has(id))) {
      const isLike = (other: Counted): boolean => fields.every((field) => other[field] === each[field]);
      const found = pool.find(
        (other) => other.measure === each.measure && isLike(other) && !taken.has(seriesOf(other)),
      );
      if (!found) continue;
      counters.set(each.id, found.counter);
      taken.add(seriesOf(found));
    }
  };
  for (const pool of [seen.current, seen.earlier]) for (const fields of likenesses) inherit(pool, fields);

  const known = [...seen.current, ...seen.earlier];
  const current = described.map((each) => ({ ...each, counter: counters.get(each.id) ?? newCounter(each, known) }));
  const inForce = new Set(current.map((each) => hashJson(each)));
  return { current, earlier: known.filter((each) => !inForce.has(hashJson(each))) };
}
