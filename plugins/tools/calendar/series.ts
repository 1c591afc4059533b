// Works out the occurrences of an event, by RFC 5545, sections 3.3.10 and 3.8.5.
import { RRuleTemporal } from 'rrule-temporal';
import { datesOf, instantOf, readDate, spanOf, startOf, UTC, type Written } from './dates.ts';
import { textOf, type EventFile } from './event.ts';
import type { Component, Property } from './libraries.ts';
import { DAY_MS, type Span } from './time.ts';
import { clockIn, clockNamed, type Clock } from './zone.ts';

export interface Occurrence {
  event: Component;
  span: Span;
}

interface Series {
  first: Written;
  /** The zone that the file was probably written in. A series of whole days names none. */
  home: Clock;
}

type Range = [from: number, to: number];

const midnightOf = (wall: number): number => Math.floor(wall / DAY_MS) * DAY_MS;

/** The day that a time stands for in a series of whole days. Exchange writes a local midnight there, at times in UTC. */
function dayOf({ wall, clock }: Written, { home }: Series): number {
  const day = midnightOf(wall);
  if (clock !== UTC || wall === day || wall === day + DAY_MS - 1000) return day;
  return [day + DAY_MS, day].find((each) => home(each) <= wall) ?? day - DAY_MS;
}

/** Where an occurrence has its place in the series: its instant, or its day in a series of whole days. */
const addressOf = (date: Written, series: Series): number =>
  series.first.allDay ? dayOf(date, series) : instantOf(date);

/** Tells whether an occurrence is one of `dates`, in whatever zone they are written. A day names all that start on it. */
function among(dates: Written[], series: Series): (start: Written) => boolean {
  const days = new Set(dates.filter(({ allDay }) => allDay).map(({ wall }) => wall));
  const places = new Set(dates.filter(({ allDay }) => !allDay).map((date) => addressOf(date, series)));
  return (start) => days.has(midnightOf(start.wall)) || (places.size > 0 && places.has(addressOf(start, series)));
}

/** A rule is followed on the wall clock, so that 09:00 stays 09:00 when the clocks change. */
function startsBy(rule: Property, series: Series, [from, to]: Range): Written[] {
  const { first } = series;
  const { until, count } = (rule.toJSON() as [string, object, string, { until?: string; count?: number }])[3];
  const stamp = new Date(first.wall).toISOString().replaceAll(/[-:]|\.\d+/g, '');
  const parts = rule
    .toICALString()
    .replace(/^[^:]*:/, '')
    .split(';')
    .filter((part) => /^(?!UNTIL=|COUNT=)./.test(part));
  const follow = (start: number, end: number, ...more: string[]): number[] =>
    // The time limit on this work takes the place of the library's limit on steps.
    new RRuleTemporal({ rruleString: `DTSTART:${stamp}\nRRULE:${[...parts, ...more].join(';')}`, maxIterations: 1e6 })
      .between(new Date(start), new Date(end), true)
      .map(({ epochMilliseconds }) => epochMilliseconds);

  // The first date counts as an occurrence even if the rule would not give it.
  const left = count && count - (rule.name === 'rrule' && follow(first.wall, first.wall).length === 0 ? 1 : 0);
  const last = until === undefined ? undefined : readDate(until, first.clock);
  const end = Math.min(to, (last?.wall ?? Infinity) + 2 * DAY_MS);
  if ((count && !left) || end < from) return [];
  const starts = follow(from, end, ...(left ? [`COUNT=${left}`] : [])).map((wall) => ({ ...first, wall }));
  if (!last) return starts;
  if (last.allDay) return starts.filter(({ wall }) => midnightOf(wall) <= last.wall);
  return starts.filter((start) => addressOf(start, series) <= addressOf(last, series));
}

function startsOf(event: Component, series: Series, range: Range): Written[] {
  const { first } = series;
  const ruled = (name: string): Written[] =>
    event.getAllProperties(name).flatMap((rule) => startsBy(rule, series, range));
  const added = datesOf(event, 'rdate', first.clock).map((date) => {
    if (first.allDay) return { ...first, wall: dayOf(date, series) };
    return date.allDay ? { ...first, wall: date.wall + first.wall - midnightOf(first.wall) } : date;
  });
  const deleted = among([...datesOf(event, 'exdate', first.clock), ...ruled('exrule')], series);
  const once = new Map([first, ...ruled('rrule'), ...added].map((start) => [instantOf(start), start]));
  return [...once.values()].filter((start) => !deleted(start));
}

function expand(file: EventFile, event: Component, zone: string, [from, to]: Range): Occurrence[] {
  const defined = file.root.getFirstSubcomponent('vtimezone');
  const home = defined ? clockNamed(textOf(defined, 'tzid'), file.root) : clockIn(zone);
  const series = { first: startOf(event, zone), home };
  const changes = file.all.flatMap((changed) =>
    datesOf(changed, 'recurrence-id', series.first.clock).map((original) => ({ changed, original })),
  );
  const replaced = among(
    changes.map(({ original }) => original),
    series,
  );
  // A change to "this and all later occurrences" moves each of those as far as it moved the first.
  const onward = changes
    .filter(({ changed }) =>
      /^THISANDFUTURE$/i.test(String(changed.getFirstProperty('recurrence-id')?.getParameter('range'))),
    )
    .map(({ changed, original }) => ({ changed, place: addressOf(original, series), moved: startOf(changed, zone) }))
    .toSorted((a, b) => a.place - b.place);

  const lengths = [event, ...onward.map(({ changed }) => changed)]
    .map((each) => spanOf(each, zone))
    .map(({ start, end }) => end - start);
  const margin = DAY_MS + Math.max(0, ...onward.map(({ place, moved }) => Math.abs(instantOf(moved) - place)));
  return startsOf(event, series, [from - margin - Math.max(...lengths), to + margin])
    .filter((start) => !replaced(start))
    .map((start) => {
      const change = onward.findLast(({ place }) => place <= instantOf(start));
      if (!change) return { event, span: spanOf(event, zone, start) };
      // Whole days on the wall clock, so that the new time of day holds across a change of the clocks.
      const gap = instantOf(start) - change.place;
      const daily = (start.wall - series.first.wall) % DAY_MS === 0;
      const wall = change.moved.wall + (daily ? Math.round(gap / DAY_MS) * DAY_MS : gap);
      return { event: change.changed, span: spanOf(change.changed, zone, { ...change.moved, wall }) };
    });
}

/** Every occurrence that is not cancelled and touches the range, and perhaps some outside it. */
export function occurrences(file: EventFile, zone: string, range: Range): Occurrence[] {
  const isLive = (event: Component): boolean => textOf(event, 'status').toUpperCase() !== 'CANCELLED';
  return file.all
    .filter(isLive)
    .flatMap((event) =>
      event.hasProperty('recurrence-id') ? { event, span: spanOf(event, zone) } : expand(file, event, zone, range),
    )
    .filter(({ event }) => isLive(event));
}
