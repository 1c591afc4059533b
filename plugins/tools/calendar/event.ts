import { hashJson } from '../../../core/hash.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import { ICAL, type Component, type Time } from './libraries.ts';
import { DAY_MS, instantOf, isZone, type Span } from './time.ts';

/** An iCalendar file: one event, with any changed occurrences if it repeats. */
export interface EventFile {
  root: Component;
  main: Component;
  all: Component[];
}

export interface EventView {
  title: string;
  span: Span;
  location: string;
  description: string;
  attendees: string[];
  repeats: boolean;
}

export function parseEvent(text: string): EventFile {
  let root: Component;
  try {
    root = ICAL.Component.fromString(text.replace(/^\uFEFF/, ''));
  } catch (cause) {
    throw new NotApplied('This entry is not valid iCalendar. Change it in a calendar program.', { cause });
  }
  const all = root.getAllSubcomponents('vevent');
  const main = all.find((event) => !event.hasProperty('recurrence-id')) ?? all[0];
  if (!main?.hasProperty('dtstart')) throw new NotApplied('This entry is not an event. It may be a task or a note.');
  return { root, main, all };
}

export function formatEvent({ root }: EventFile): string {
  return `${root.toString()}\r\n`;
}

export function textOf(event: Component, property: string): string {
  return String(event.getFirstPropertyValue(property) ?? '');
}

export function addressOf(value: unknown): string {
  return typeof value === 'string' ? value.replace(/^mailto:/i, '').toLowerCase() : '';
}

/** Everyone whom a change may be announced to. */
export function peopleOf({ all }: EventFile): string[] {
  const invited = all.filter((event) => event.hasProperty('attendee'));
  const people = invited.flatMap((event) => [
    ...event.getAllProperties('attendee'),
    ...event.getAllProperties('organizer'),
  ]);
  return [...new Set(people.map((property) => addressOf(property.getFirstValue())))];
}

export function repeats({ all }: EventFile): boolean {
  return all.some((event) => ['rrule', 'rdate', 'recurrence-id'].some((name) => event.hasProperty(name)));
}

/** Some programs name a zone without defining it, and some name none. */
export function zoneOf(event: Component, fallback: string, property = 'dtstart'): string {
  const named = (event.getFirstProperty(property) ?? event.getFirstProperty('dtstart'))?.getParameter('tzid');
  return typeof named === 'string' && isZone(named) ? named : fallback;
}

export function spanOf(event: Component, zone: string, times?: { startDate: Time; endDate: Time }): Span {
  const { startDate, endDate } = times ?? new ICAL.Event(event, { exceptions: [] });
  const start = instantOf(startDate, zoneOf(event, zone));
  const end = instantOf(endDate, zoneOf(event, zone, 'dtend'));
  return { start, end: Math.max(end, startDate.isDate ? start + DAY_MS : start), allDay: startDate.isDate };
}

export function viewOf(
  file: EventFile,
  zone: string,
  event: Component = file.main,
  span: Span = spanOf(event, zone),
): EventView {
  return {
    title: textOf(event, 'summary'),
    span,
    location: textOf(event, 'location'),
    description: textOf(event, 'description'),
    attendees: event.getAllProperties('attendee').map((property) => addressOf(property.getFirstValue())),
    repeats: repeats(file),
  };
}

const BOOKKEEPING = ['dtstamp', 'last-modified', 'created', 'sequence'];

function contentOf(component: Component): string[] {
  const properties = component.getAllProperties().filter(({ name }) => !BOOKKEEPING.includes(name));
  return [
    ...properties.map((property) => {
      const [name, { 'schedule-status': _, ...parameters }, ...value] = property.toJSON() as [
        string,
        Record<string, unknown>,
      ];
      return hashJson([name, parameters, value]);
    }),
    ...component.getAllSubcomponents().map((inner) => hashJson(contentOf(inner))),
  ].toSorted();
}

/** Whether two files say the same. Servers reorder, refold and restamp what they store. Null stands for no event. */
export function sameEvent(a: string | null, b: string | null): boolean {
  if (a === null || b === null) return a === b;
  const digest = (text: string): string =>
    hashJson(
      parseEvent(text)
        .all.map((event) => hashJson(contentOf(event)))
        .toSorted(),
    );
  return digest(a) === digest(b);
}

/** Attendees' calendars ignore a version whose SEQUENCE is not above the last one that they saw. */
export function supersede(file: EventFile, earlier: EventFile): void {
  if (peopleOf(file).length + peopleOf(earlier).length === 0) return;
  const last = Math.max(...earlier.all.map((event) => Number(event.getFirstPropertyValue('sequence') ?? 0)));
  for (const event of file.all) {
    event.updatePropertyWithValue('sequence', last + 1);
    event.updatePropertyWithValue('dtstamp', ICAL.Time.fromJSDate(new Date(), true));
  }
}
