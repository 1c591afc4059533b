import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { eventChange, type Result } from './change.ts';
import type { Collection, Stored } from './dav.ts';
import { formatEvent, parseEvent, supersede } from './event.ts';
import { checkFields, fieldsSchema, newEvent, setFields } from './fields.ts';
import type { Settings } from './options.ts';

function inputsFor(settings: Settings) {
  const { name } = settings;
  const id = z
    .string()
    .regex(
      /^(?!\.+$)[^/\\\p{Cc}\p{Cs}]{1,500}$/u,
      `This is not an event's id.\nTake one from ${name}.list or ${name}.create.`,
    );
  const creation = strictObject(fieldsSchema.shape).superRefine((call, context) =>
    checkFields(call, settings, context),
  );
  const update = strictObject({ id, ...fieldsSchema.partial().shape })
    .superRefine((call, context) => checkFields(call, settings, context))
    .refine(
      (call) => Object.keys(call).some((field) => field !== 'id' && field !== 'time_zone'),
      'There is nothing to change.\nGive a title, start, end, location, description or attendees.',
    );
  return { creation, update, deletion: strictObject({ id }) };
}
type Inputs = ReturnType<typeof inputsFor>;

export function writeTools<Name extends string>(
  settings: Settings<Name>,
): (
  | ToolOf<`${Name}.create`, Inputs['creation'], Result>
  | ToolOf<`${Name}.update`, Inputs['update'], Result>
  | ToolOf<`${Name}.delete`, Inputs['deletion'], Result>
)[] {
  const { name } = settings;
  const { creation, update, deletion } = inputsFor(settings);

  async function existing(calendar: Collection, event: string): Promise<Stored> {
    const stored = await calendar.read(event);
    if (!stored) throw new NotApplied(`The calendar has no such event. Take the id from ${name}.list.`);
    return stored;
  }

  return [
    defineTool({
      name: `${name}.create`,
      description: 'Add an event to the calendar',
      input: creation,
      ...eventChange<z.output<typeof creation>>(settings, async (call, _calendar, { idempotencyKey }) => {
        const uid = hashJson(idempotencyKey).slice(0, 32);
        const file = newEvent(uid);
        setFields(file, call, settings);
        return { id: `${uid}.ics`, before: null, after: formatEvent(file) };
      }),
    }),
    defineTool({
      name: `${name}.update`,
      description: 'Change an event. What is not given stays as it is',
      input: update,
      ...eventChange<z.output<typeof update>>(settings, async (call, calendar) => {
        const before = await existing(calendar, call.id);
        const file = parseEvent(before.text);
        setFields(file, call, settings);
        supersede(file, parseEvent(before.text));
        return { id: call.id, before, after: formatEvent(file) };
      }),
    }),
    defineTool({
      name: `${name}.delete`,
      description: 'Delete an event, with all its occurrences if it repeats',
      input: deletion,
      ...eventChange<{ id: string }>(settings, async (call, calendar) => ({
        id: call.id,
        before: await existing(calendar, call.id),
        after: null,
      })),
    }),
  ];
}
