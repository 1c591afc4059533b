import type { Page } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';

export interface Paging {
  limit: number;
  cursor?: string | undefined;
}

export function positionOf(cursor: string | undefined, start: number): number {
  if (cursor === undefined) return start;
  return /^\d{1,15}$/.test(cursor)
    ? Number(cursor)
    : refuse('bad_request', 'That is not a cursor.', 'Give the `next` of the page before.');
}

/** The JSON of a page's items is no larger, unless it has only one. So a few huge tasks cannot exhaust a server. */
export const PAGE_BYTES = 8 * 2 ** 20;

export const NEWEST = Number.MAX_SAFE_INTEGER;

/** `rows` holds one more than the limit if there is a further page. */
export function pageOf<Row extends { seq: number }>(rows: Row[], limit: number): Page<Row> {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? String(items.at(-1)?.seq) : null };
}

/**
 * A page of the first of `loaded`, as many as fit once they are shown. `rows` are all that the query found, of which
 * `loaded` may be only the first few. One that is shown as nothing is left out.
 */
export async function fillPage<Loaded, Item>(
  rows: { seq: number }[],
  loaded: readonly Loaded[],
  show: (each: Loaded) => Promise<Item | undefined>,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let [taken, bytes] = [0, 0];
  for (const each of loaded) {
    const item = await show(each);
    bytes += item ? Buffer.byteLength(JSON.stringify(item)) : 0;
    if (bytes > PAGE_BYTES && items.length > 0) break;
    if (item) items.push(item);
    taken += 1;
  }
  return { items, next: pageOf(rows, taken).next };
}
