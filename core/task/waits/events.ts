// Taking in an event. It is kept until a step waits for it, however early it comes.
import { suggest } from '../../errors/problem.ts';
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { sameJson, type Json } from '../../values/json.ts';
import { maySendEvent } from '../approval/authority.ts';
import type { EventCommand } from '../commands.ts';
import { isOpen } from '../moves.ts';
import type { Revision } from '../revision.ts';
import type { Step, Task } from '../types.ts';
import { gapsIn, takerOf } from './event-data.ts';

const LONGEST_DATA = 64 * 1024;
/** Of a task whose plan has yet to be written. Any other keeps one for each step that will wait for it. */
const MOST_KEPT = 100;

export function receiveEvent(revision: Revision, command: EventCommand): Refusal | undefined {
  const { name, data = null, id, misfits } = command;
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
  const taker = takerOf(task, name);
  const isUnplanned = task.authoring?.isOwed === true && task.ending === null;
  const hasRoom = isUnplanned ? events.length < MOST_KEPT : taker !== undefined;
  if (hasRoom && !alike.some((event) => event.id === id)) {
    const unfit = taker && refusalOfData(task, taker, data, misfits);
    if (unfit) return unfit;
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

function refusalOfData(task: Task, taker: Step, data: Json, misfits: EventCommand['misfits']): Refusal | undefined {
  const { problems: gaps, outline } = gapsIn(task, taker, data);
  // Another event may have come since the schemas were asked, and this one is then for a later step.
  const problems = gaps.length === 0 && misfits?.taker === taker.index ? misfits.problems : gaps;
  if (problems.length === 0) return undefined;
  return refusal(
    'invalid_parameters',
    'The event was not taken, since the plan could not go on with its data.',
    outline ? `Send it again, with ${outline} in its data.` : 'Correct its data, and send it again.',
    problems,
  );
}
