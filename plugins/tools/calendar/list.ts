import { setImmediate as breathe } from 'node:timers/promises';
import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { bounded } from './bounded.ts';
import { collectionOf } from './dav.ts';
import { parseEvent, viewOf, type EventFile, type EventView } from './event.ts';
import { orThrow } from './fields.ts';
import type { Settings } from './options.ts';
import { occurrences } from './series.ts';
import { DAY_MS, readMoment, startOfDay, writeSpan, zoneSchema, type Moment } from './time.ts';

const eventSchema = z.object({
  id: z.string().describe('The same for every occurrence of a series'),
  title: z.string(),
  start: z.string(),
  end: z.string().describe('For whole days, the last day'),
  all_day: z.boolean(),
  location: z.string(),
  description: z.string(),
  attendees: z.array(z.string()),
  repeats: z.boolean(),
});

function within(file: EventFile, zone: string, from: number, to: number): { start: number; view: EventView }[] {
  const found = [];
  for (const { event, span } of occurrences(file, zone, [from, to])) {
    const [start, end] = span.allDay
      ? [startOfDay(span.start, zone), startOfDay(span.end, zone)]
      : [span.start, span.end];
    if (start < to && (end > from || start >= from)) found.push({ start, view: viewOf(file, zone, event, span) });
  }
  return found;
}

const input = strictObject({
  from: z.string().describe('A day such as 2027-03-14, or a time'),
  to: z
    .string()
    .optional()
    .describe('A time, or the last day. Default: the end of the day of `from`, or 24 hours after a time'),
  time_zone: zoneSchema.optional(),
  limit: z.int().positive().max(1000).default(200),
});
const output = z.object({
  events: z.array(eventSchema),
  truncated: z.boolean().describe('There were more than `limit`'),
  unreadable: z.array(z.string()).describe('Ids of entries that could not be read, and are left out'),
});

export function listTool<Name extends string>(
  settings: Settings<Name>,
): ToolOf<`${Name}.list`, typeof input, z.output<typeof output>> {
  function rangeOf(call: z.output<typeof input>): { from: number; to: number; zone: string } {
    const named = call.time_zone ?? settings.timeZone;
    const zone = named ?? 'UTC';
    const first = orThrow<Moment>(readMoment(call.from, named));
    const last = orThrow<Moment>(readMoment(call.to ?? call.from, named));
    const from = first.allDay ? startOfDay(first.ms, zone) : first.ms;
    return { from, to: last.allDay ? startOfDay(last.ms + DAY_MS, zone) : last.ms + (call.to ? 0 : DAY_MS), zone };
  }

  return defineTool({
    name: `${settings.name}.list`,
    description: 'List the events in a span of days or times',
    effect: 'read',
    service: 'caldav',
    untrusted: true,
    timeout: settings.timeout,
    input: input.superRefine((call, context) => {
      const complain = (field: string, message: string): void =>
        context.addIssue({ code: 'custom', path: [field], message });
      for (const field of ['from', 'to'] as const) {
        const moment =
          call[field] === undefined ? undefined : readMoment(call[field], call.time_zone ?? settings.timeZone);
        if (typeof moment === 'string') complain(field, moment);
      }
      if (context.issues.length > 0) return;
      const { from, to } = rangeOf(call);
      if (to <= from) complain('to', 'This is not after `from`.\nGive a later day or time.');
    }),
    output,
    async apply(call, { signal }) {
      const { from, to, zone } = rangeOf(call);
      const calendar = collectionOf(settings, signal);
      await calendar.verify();
      const found: { id: string; start: number; view: EventView }[] = [];
      const unreadable: string[] = [];
      // A day wider, since the server places whole days and floating times in a zone of its own.
      for (const { id, text } of await calendar.search(from - DAY_MS, to + DAY_MS)) {
        await breathe(undefined, { signal });
        try {
          for (const each of bounded(() => within(parseEvent(text), zone, from, to))) found.push({ id, ...each });
        } catch {
          unreadable.push(id);
        }
      }
      const events = found
        .toSorted((a, b) => a.start - b.start || a.id.localeCompare(b.id))
        .slice(0, call.limit)
        .map(({ id, view: { span, ...view } }) => ({ id, ...view, ...writeSpan(span, zone), all_day: span.allDay }));
      return { events, truncated: found.length > call.limit, unreadable };
    },
  });
}
