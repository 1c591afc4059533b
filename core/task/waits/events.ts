// Taking in an event. It is kept until a step waits for it, however early it comes.
import { problem, suggest } from '../../errors/problem.ts';
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { findExpressions, formatReference } from '../../plan/references.ts';
import { distinct, sameJson, valueAt, type Json } from '../../values/json.ts';
import { maySendEvent } from '../approval/authority.ts';
import type { EventCommand } from '../commands.ts';
import { dependenciesOf } from '../focus.ts';
import { isOpen } from '../moves.ts';
import type { Revision } from '../revision.ts';
import type { Step, Task } from '../types.ts';

const LONGEST_DATA = 64 * 1024;
/** Of a task whose plan has yet to be written. Any other keeps one for each step that will wait for it. */
const MOST_KEPT = 100;

export function receiveEvent(revision: Revision, { name, data = null, id }: EventCommand): Refusal | undefined {
  const { task, actor, prefetched } = revision;
  const refused = maySendEvent(actor, task, prefetched.policy);
  if (refused) return refused;
  if (JSON.stringify(data).length > LONGEST_DATA)
    return refusal(
      'too_large',
      "The event's data is over the limit of 64 KiB.",
      'Send less, such as an id that a later step looks up.',
    );

  const events = task.received?.events ?? [];
  const alike = events.filter((event) => event.name === name);
  const waits = task.steps.filter(({ wait }) => wait?.event === name);
  // Under `on_failure: ask`, a wait that has timed out can be tried again.
  const places = waits.filter((step) => isOpen(step) || task.request?.steps.includes(step.index));
  const place = places[alike.filter(({ isTaken }) => !isTaken).length];
  const isUnplanned = task.authoring?.isOwed === true && task.ending === null;
  const hasRoom = isUnplanned ? events.length < MOST_KEPT : place !== undefined;
  if (hasRoom && !alike.some((event) => event.id === id)) {
    const lacking = place ? lackingFor(task, place, data) : [];
    if (lacking.length > 0)
      return refusal(
        'invalid_parameters',
        'The event was not taken, since its data lacks a value that the plan needs.',
        'Send it again with all its data.',
        lacking.map((reference) => problem(['data'], `The plan reads ${reference}.`, 'Add that value.')),
      );
    revision.set({ received: { events: [...events, { name, id: id ?? null, data, isTaken: false }] } });
    revision.emit('event_received', waits[0] && { step: waits.find(isOpen) ?? waits[0] });
    return undefined;
  }
  // Whoever did not hear the first answer sends it again.
  if (alike.some((event) => event.id === (id ?? null) && sameJson(event.data, data))) return undefined;
  if (waits.length > 0 || alike.length > 0) {
    const why =
      alike.length > 0 ? 'That event has come already, with other data.' : 'The task no longer waits for that event.';
    return refusal('stale', `${why} This one was not taken.`, 'Look at the task for its present state.');
  }
  const known = task.steps.flatMap(({ wait }) => wait?.event ?? []);
  return refusal(
    'not_found',
    'No step of the task waits for an event of that name.',
    known.length > 0 ? suggest(name, known, 'events') : 'Check that it is the right task.',
  );
}

/**
 * An event comes only once, so one that would make the plan fail is refused while its sender can still mend it. Steps
 * that may be skipped are left out, since the event may be what skips them.
 */
function lackingFor({ steps }: Task, wait: Step, data: Json): string[] {
  const sure = new Set([...steps.filter(({ state }) => state === 'done'), wait].map(({ id }) => id));
  const lacking: string[] = [];
  for (const step of steps.filter(isOpen)) {
    if (step.optional || step.when || !dependenciesOf(step).every((id) => sure.has(id))) continue;
    sure.add(step.id);
    if (!step.refers.includes(wait.id)) continue;
    const read = findExpressions(step.parameters).expressions.flatMap(({ references }) => references);
    const missing = read.filter(({ step: id, path }) => id === wait.id && valueAt({ data }, path) === undefined);
    lacking.push(...missing.map(formatReference));
  }
  return distinct(lacking);
}
