// Where a person was in a list, so that going back finds it as they left it. Each entry of the browser's history names
// its place, and the places last as long as the tab, through a reload or a visit to the identity provider.
import { z } from 'zod';

export const PAGE_SIZE = 50;
const MOST_KEPT = 100;
const STORED = 'belayer:places';

const placeSchema = z.object({
  id: z.number(),
  /** Of a list. Any other page has none, and always opens at its top. */
  address: z.string().optional(),
  /** How far the list had grown. */
  size: z.number(),
  scroll: z.number(),
  /** The row that had the focus: its `data-row`, its position, and its distance from the top of the window. */
  row: z.object({ key: z.string(), index: z.number(), top: z.number() }).optional(),
});
export type Place = z.output<typeof placeSchema>;

function readPlaces(): Place[] {
  try {
    return z.array(placeSchema).parse(JSON.parse(sessionStorage.getItem(STORED) ?? '[]'));
  } catch {
    return [];
  }
}

function keep(kept: Place[]): void {
  places = kept.slice(-MOST_KEPT);
  try {
    sessionStorage.setItem(STORED, JSON.stringify(places));
  } catch {
    // Where the browser refuses storage, the places last until the next reload.
  }
}

function placeOfEntry(): Place {
  const named = (history.state as { place?: number } | null)?.place;
  return places.find(({ id }) => id === named) ?? { id: Math.random(), size: PAGE_SIZE, scroll: 0 };
}

/** The one that was left last is at the end. */
let places = readPlaces();
let current = placeOfEntry();
let isReturning = places.includes(current);

const rows = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>('main [data-row]')];

function leave(): void {
  if (current.address === undefined) return;
  // If its rows have not come yet, the page does not show where the person was.
  if (!isReturning) {
    const all = rows();
    // Safari gives no focus to a link that is clicked.
    const row = all.find((each) => each === document.activeElement) ?? all.find((each) => each.matches(':hover'));
    current.scroll = scrollY;
    current.row = row && { key: row.dataset.row ?? '', index: all.indexOf(row), top: row.getBoundingClientRect().top };
  }
  keep([...places.filter((place) => place !== current), current]);
}

history.scrollRestoration = 'manual';
addEventListener('pagehide', leave);
// This listener is the first, so it still sees the page that is being left.
addEventListener('hashchange', () => {
  leave();
  current = placeOfEntry();
  isReturning = places.includes(current);
});

export const currentPlace = (): Place => current;

/** Says that the list at this address is on screen. */
export function markPlace(address: string): void {
  current.address = address;
  history.replaceState({ place: current.id }, '');
}

/** Called once a list's rows are drawn. If the row that had the focus is gone, the one in its position takes it. */
export function restorePlace(): void {
  if (!isReturning) return;
  isReturning = false;
  const { scroll, row } = current;
  const all = rows();
  const target = row && (all.find(({ dataset }) => dataset.row === row.key) ?? all[row.index] ?? all.at(-1));
  scrollTo(0, row && target ? scrollY + target.getBoundingClientRect().top - row.top : scroll);
  target?.focus({ preventScroll: true });
}

/** Where the person last was in the list at this address, whatever its filter. */
export function lastPlace(list: string): Place | undefined {
  return places.findLast(({ address }) => address?.split('?')[0] === list);
}

export function returnTo({ id, address }: Place): void {
  history.pushState({ place: id }, '', address);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

/** What one person looked for is not for the next who signs in. */
export function forgetPlaces(): void {
  current = { id: Math.random(), size: PAGE_SIZE, scroll: 0 };
  keep([]);
}
