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

/** A page ends early once its rows add up to this, so that a few huge tasks cannot exhaust a server. */
export const PAGE_BYTES = 8 * 2 ** 20;

export const NEWEST = Number.MAX_SAFE_INTEGER;

/** `rows` holds one more than the limit if there is a further page. */
export function pageOf<Row extends { seq: number }>(rows: Row[], limit: number): Page<Row> {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? String(items.at(-1)?.seq) : null };
}
