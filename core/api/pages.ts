import type { Page } from './views.ts';

const LARGEST_PAGE = 1000;

export type Fetch<Item> = (paging: { cursor?: string; limit: number }) => Promise<Page<Item>>;

/** One page after another, until the list ends or `most` items have come. */
export async function* pagesOf<Item>(fetch: Fetch<Item>, most = Infinity): AsyncGenerator<Page<Item>> {
  let cursor: string | undefined;
  for (let left = most; left > 0;) {
    const page = await fetch({ cursor, limit: Math.min(left, LARGEST_PAGE) });
    yield page;
    if (page.next === null) return;
    [cursor, left] = [page.next, left - page.items.length];
  }
}

/** The pages as one. Its `next` is null unless `most` cut the list short. */
export async function collect<Item>(fetch: Fetch<Item>, most = Infinity): Promise<Page<Item>> {
  const all: Page<Item> = { items: [], next: null };
  for await (const { items, next } of pagesOf(fetch, most)) {
    all.items.push(...items);
    all.next = next;
  }
  return all;
}
