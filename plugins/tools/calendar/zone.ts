// Places the times of an iCalendar file on the time line.
import { findIana } from 'windows-iana';
import { quote } from '../../../core/errors/problem.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import { ICAL, Temporal, type Component } from './libraries.ts';
import { DAY_MS, isZone } from './time.ts';

/** From what a wall clock shows, held as if it were UTC, to the instant. */
export type Clock = (wall: number) => number;

// The library's table has Almaty and Chihuahua for these, and both cities have since left their Windows zone.
const MOVED = new Map([
  ['Central Asia Standard Time', 'Asia/Bishkek'],
  ['Mountain Standard Time (Mexico)', 'America/Mazatlan'],
]);

export function clockIn(zone: string): Clock {
  return (wall) =>
    Temporal.PlainDateTime.from(new Date(wall).toISOString().slice(0, -1)).toZonedDateTime(zone).epochMilliseconds;
}

/** The zone in a name such as `Europe/Paris` or `/mozilla.org/20050126_1/Europe/Paris`. */
function placeIn(name: string): string | undefined {
  const parts = name.split('/');
  return [3, 2].map((count) => parts.slice(-count).join('/')).find((tail) => tail.includes('/') && isZone(tail));
}

/** Undefined for a time before the definition starts, of which it says nothing. */
function instantBy(definition: Component): (wall: number) => number | undefined {
  const zone = new ICAL.Timezone(definition);
  const onsets = definition.getAllSubcomponents().map((part) => String(part.getFirstPropertyValue('dtstart')));
  const first = Math.min(...onsets.map((onset) => Date.parse(`${onset.slice(0, 19)}Z`)));
  const offsetAt = (wall: number): number => zone.utcOffset(ICAL.Time.fromJSDate(new Date(wall), true)) * 1000;
  return (wall) => {
    if (!(wall >= first)) return undefined;
    if (wall - DAY_MS < first) return wall - offsetAt(wall);
    // In the hour that the clocks skip or repeat, iCalendar keeps the earlier offset, but ical.js takes the later.
    return wall - offsetAt(wall - Math.abs(offsetAt(wall) - offsetAt(wall - DAY_MS)));
  };
}

function resolve(name: string, root: Component): Clock {
  // A file's own definition of such a zone is often cut to a few years, or is older than a change of the law.
  const place = placeIn(name);
  if (place) return clockIn(place);
  const definition = root.getAllSubcomponents('vtimezone').find((zone) => zone.getFirstPropertyValue('tzid') === name);
  const defined = definition && instantBy(definition);
  const known = MOVED.get(name) ?? findIana(name, '001')[0] ?? (isZone(name) ? name : undefined);
  return (wall) => {
    const instant = defined?.(wall) ?? (known === undefined ? undefined : clockIn(known)(wall));
    if (instant !== undefined) return instant;
    throw new NotApplied(`This event's time zone, ${quote(name)}, is not known. Change it in a calendar program.`);
  };
}

const clocks = new WeakMap<Component, Map<string, Clock>>();

/** The clock of a TZID in the file `root`. It is kept, since a series can name one zone thousands of times. */
export function clockNamed(name: string, root: Component): Clock {
  const named = clocks.get(root) ?? new Map<string, Clock>();
  const clock = named.get(name) ?? resolve(name, root);
  clocks.set(root, named.set(name, clock));
  return clock;
}
