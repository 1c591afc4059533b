import { z } from 'zod';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Facts, Preview, Tool, ToolContext } from '../../../core/tool/types.ts';
import { requireUnchanged } from '../precondition.ts';
import { bounded } from './bounded.ts';
import { isRewriteOf, sameEvent } from './compare.ts';
import { collectionOf, type Collection, type Stored } from './dav.ts';
import { formatEvent, parseEvent, peopleOf, supersede, viewOf, type EventFile } from './event.ts';
import type { Settings } from './options.ts';
import { formatSpan } from './time.ts';

/** Creating, updating and deleting are all this, with null for the event that is not there. */
type Change = { id: string; before: Stored | null; after: string | null };

const output = z.object({
  id: z.string(),
  etag: z.string().nullable().describe('The version that was written, if the server told it'),
});
export type Result = z.output<typeof output>;

function audienceOf(people: string[], { shared, organizer }: Settings): Facts {
  const recipients = [...new Set(people)].filter((address) => address !== organizer);
  return { ...(shared && { shared }), ...(recipients.length > 0 && { external: true, recipients }) };
}

function labelsOf(file: EventFile, zone: string): Record<string, string> {
  const { title, span, location, description, attendees, repeats } = bounded(() => viewOf(file, zone));
  return {
    Title: title,
    When: formatSpan(span, zone),
    Repeats: repeats ? 'yes: this concerns the whole series' : '',
    Where: location,
    Invited: attendees.join(', '),
    Description: description,
  };
}

function previewOf({ before, after }: Change, zone: string, settings: Settings): Preview {
  const files = [before?.text, after].flatMap((text) => (text ? parseEvent(text) : []));
  const [first = {}, second = first] = files.map((file) => labelsOf(file, zone));
  const facts = audienceOf(files.flatMap(peopleOf), settings);
  const [verb, undo] = !before ? ['Add', 'removed'] : after ? ['Change', 'changed back'] : ['Delete', 'put back'];
  const told = facts.recipients?.join(', ');
  return {
    summary: `${verb} the event "${first.Title}", ${first.When}`,
    ...(told && { consequence: `The calendar server may tell ${told}` }),
    details: Object.entries(second).flatMap(([label, value]) => {
      if (value === first[label]) return value ? { label, value } : [];
      return [
        { label: `${label}, before`, value: first[label] || '(none)' },
        { label: `${label}, after`, value: value || '(none)' },
      ];
    }),
    undo: `The event is ${undo}, unless someone has changed it since${told ? '. The same people may be told again' : ''}`,
    precondition: before?.etag ?? null,
    // Text that wants an event changed speaks of it by its title.
    facts: before ? { ...facts, subject: first.Title } : facts,
  };
}

/**
 * The event as the server stored it. A server that rewrites what it is sent gives no ETag (RFC 4791, section 5.3.4),
 * so its version is read back. Undefined if that fails, or if someone has already edited the event.
 */
async function readBack(
  calendar: Collection,
  id: string,
  sent: string,
  etag: string | null,
): Promise<Stored | undefined> {
  const current = await calendar.read(id).catch(() => null);
  return current && (etag ? current.etag === etag : isRewriteOf(current.text, sent)) ? current : undefined;
}

async function restore(
  calendar: Collection,
  { id, before, after }: Change,
  etag: string | null | undefined,
): Promise<void> {
  const current = await calendar.read(id);
  if (sameEvent(current?.text ?? null, before?.text ?? null)) return;
  // By content too, because the undo of a later step brings our version back under another ETag.
  if (!(current && current.etag === etag) && !sameEvent(current?.text ?? null, after)) {
    const deed = !current ? 'deleted' : after ? 'edited' : 'recreated';
    throw new NotApplied(`Someone has ${deed} the event since this step, so it was left as it is.`);
  }
  const file = before && parseEvent(before.text);
  if (file) supersede(file, parseEvent(current?.text ?? before.text));
  await calendar.write(id, current?.etag ?? null, file && formatEvent(file));
}

/** All that the three writing tools share, given the change that a call asks for. */
export function eventChange<
  Call extends { time_zone?: string | undefined; attendees?: string[] | undefined; id?: string },
>(
  settings: Settings,
  changeOf: (call: Call, calendar: Collection, context: ToolContext) => Promise<Change>,
): Omit<Tool<Call, Result>, 'name' | 'description' | 'input'> {
  return {
    effect: 'write',
    category: 'calendar',
    service: 'caldav',
    timeout: settings.timeout,
    output,
    facts: (call) => audienceOf(call.attendees ?? [], settings),
    async preview(call, context) {
      const calendar = collectionOf(settings, context.signal);
      await calendar.verify();
      return previewOf(await changeOf(call, calendar, context), call.time_zone ?? settings.timeZone ?? 'UTC', settings);
    },
    async apply(call, context) {
      const calendar = collectionOf(settings, context.signal);
      const change = await changeOf(call, calendar, context);
      const etag = change.before?.etag ?? null;
      requireUnchanged(context, etag, 'The event');
      await context.save(change);
      const written = await calendar.write(change.id, etag, change.after);
      const stored = change.after === null ? undefined : await readBack(calendar, change.id, change.after, written);
      // The write has happened even if this is not stored, and the undo then goes by the ETag.
      if (stored) await context.save({ ...change, after: stored.text }).catch(() => {});
      return { id: change.id, etag: stored?.etag ?? written };
    },
    async reconcile(_call, { saved, signal }) {
      if (saved === undefined) return { outcome: 'absent' };
      const { id, before, after } = saved as Change;
      const current = await collectionOf(settings, signal).read(id);
      if (sameEvent(current?.text ?? null, after))
        return { outcome: 'applied', result: { id, etag: current?.etag ?? null } };
      if (current?.etag === before?.etag) return { outcome: 'absent' };
      if (current && after && isRewriteOf(current.text, after))
        return { outcome: 'applied', result: { id, etag: current.etag } };
      // Nobody else knows a new event's name. Its ETag may be that of someone's edit, so it is not taken for ours.
      return before ? { outcome: 'unsure' } : { outcome: 'applied', result: { id, etag: null } };
    },
    async undo(_call, result, { saved, signal }) {
      if (saved === undefined)
        throw new NotApplied('This step stored no earlier version, so there is none to put back.');
      await restore(collectionOf(settings, signal), saved as Change, result?.etag);
    },
  };
}
