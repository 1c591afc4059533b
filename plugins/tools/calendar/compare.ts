// Whether two versions of an event are the same. A server need not store the bytes that it was sent.
import { hashJson } from '../../../core/values/hash.ts';
import { bounded } from './bounded.ts';
import { spanOf } from './dates.ts';
import { addressOf, parseEvent, textOf } from './event.ts';
import type { Component } from './libraries.ts';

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

/** What a person would say the event is. It leaves out what servers add or respell: alarms, defaults, zones and ids. */
function meaningOf(event: Component): unknown {
  const organizers = event.getAllProperties('organizer').map(addressOf);
  const guests = event.getAllProperties('attendee').filter((person) => !organizers.includes(addressOf(person)));
  return [
    ['summary', 'location', 'description'].map((name) => textOf(event, name).trim()),
    textOf(event, 'status') || 'CONFIRMED',
    spanOf(event, 'UTC'),
    guests
      .map((person) => `${addressOf(person)} ${String(person.getParameter('partstat') ?? 'NEEDS-ACTION')}`)
      .toSorted(),
    ['rrule', 'rdate', 'exdate'].map(
      (name) => event.getAllProperties(name).flatMap((each): unknown[] => each.getValues()).length,
    ),
  ];
}

function digestOf(text: string, describe: (event: Component) => unknown): string {
  return hashJson(
    parseEvent(text)
      .all.map((event) => hashJson(describe(event)))
      .toSorted(),
  );
}

/** Whether two files say the same in every property, however they are ordered, folded or stamped. Null is no event. */
export function sameEvent(a: string | null, b: string | null): boolean {
  return a === null || b === null ? a === b : digestOf(a, contentOf) === digestOf(b, contentOf);
}

/** Whether `stored` could be what a server made of `sent`. False if that cannot be worked out. */
export function isRewriteOf(stored: string, sent: string): boolean {
  try {
    return bounded(() => digestOf(stored, meaningOf) === digestOf(sent, meaningOf));
  } catch {
    return false;
  }
}
