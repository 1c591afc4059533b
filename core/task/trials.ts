// Trying each command that a person could give, on a copy of the task that is then thrown away. What a form promises
// comes from the same `transition` that will carry the command out, so the two cannot differ.
import type { Actor } from '../actor.ts';
import type { Offer } from '../api/outlook.ts';
import { BelayerError, type Refusal } from '../errors/refusal.ts';
import type { Action, Request } from '../stored/request.ts';
import { advance } from './advance.ts';
import type { OutsideCommand, Prefetched } from './commands.ts';
import { undoableSteps } from './ending/undo.ts';
import { setInFocus, stepAt } from './focus.ts';
import { itemsAsked } from './items/subjects.ts';
import { pagesOf } from './pages.ts';
import { Revision } from './revision.ts';
import { dropItems, itemsNamed } from './sets/answers.ts';
import { hasTooManyFailures, keyOf } from './standing.ts';
import { transition } from './transition.ts';
import type { Task } from './types.ts';
import { dataReadFrom } from './waits/event-data.ts';

export type Way = Pick<Offer, 'action' | 'rollback' | 'with_reason' | 'data'>;

export interface Trial {
  way: Way;
  /** The task after the command. It is the same object if the command would change nothing. */
  after: Task;
  refusal: Refusal | undefined;
}

/** What a person has ticked in a form. */
export interface Ticked {
  steps?: string[] | undefined;
  items?: string[] | undefined;
}

type Candidate = [way: Way, command: (rollback?: boolean) => OutsideCommand];

/** The task once all that is overdue has happened, as it does before any command. */
export function upToDate(task: Task, prefetched: Prefetched): Task {
  const revision = new Revision(task, prefetched);
  advance(revision);
  return revision.finish(undefined).task;
}

/**
 * The task as it would be once these items had been left out, and a worker had found the rest unchanged: at a request
 * with no approvals yet. Undefined unless the task is at the confirmation of a set. A key that it lacks is refused.
 */
export function withoutItems(task: Task, prefetched: Prefetched, keys: readonly string[]): Task | undefined {
  const { request } = task;
  const set = request?.kind === 'confirm' ? setInFocus(task) : undefined;
  if (!request || !set) return undefined;
  const items = itemsNamed(task, 'confirm', set, keys);
  if (!Array.isArray(items)) throw new BelayerError(items);
  const revision = new Revision(task, prefetched);
  dropItems(revision, items);
  const actions: Action[] = hasTooManyFailures(revision.task, set) ? [] : ['approve'];
  revision.set({ request: { ...request, votes: [], shown: { ...request.shown, actions } } });
  return revision.finish(undefined).task;
}

/** For an answer that says something of each item of a set. */
function itemsFor(task: Task, { kind, steps: [index] }: Request, action: Action, ticked: Ticked): string[] | undefined {
  if (index === undefined || !pagesOf(task, { index })) return undefined;
  if (action === 'retry' && kind === 'undo_failed') return ticked.items;
  if (action !== 'applied' && action !== 'not_applied' && action !== 'fixed') return undefined;
  return ticked.items ?? itemsAsked(task, kind, stepAt(task, index)).map(keyOf);
}

function decisions(task: Task, request: Request, ticked: Ticked): Candidate[] {
  const { id, shown } = request;
  const decide = (action: Action, reason?: string): Candidate => [
    { action, ...(reason && { with_reason: true }) },
    (rollback) => ({
      type: 'decide',
      request: id,
      decision: {
        action,
        reason,
        rollback,
        phrase: shown.phrase ?? '',
        items: itemsFor(task, request, action, ticked),
      },
    }),
  ];
  return [
    ...shown.actions.map((action) => decide(action)),
    // Only a planner acts on a reason.
    ...(task.authoring && shown.actions.includes('reject') ? [decide('reject', 'A reason')] : []),
    [{ action: 'reveal' }, () => ({ type: 'reveal', request: id })],
  ];
}

function candidatesFor(task: Task, ticked: Ticked): Candidate[] {
  const candidates = task.request ? decisions(task, task.request, ticked) : [];
  const staged = task.steps.find(({ state }) => state === 'staged');
  const waiting = task.steps.find(({ state }) => state === 'waiting');
  const name = waiting?.wait?.event;
  if (staged) candidates.push([{ action: 'release' }, () => ({ type: 'release', step: staged.id })]);
  if (waiting && name) {
    const data = dataReadFrom(task, waiting);
    candidates.push([{ action: 'send_event', ...(data && { data }) }, () => ({ type: 'event', name, id: '' })]);
  }
  if (task.stage !== 'ended') candidates.push([{ action: 'cancel' }, (rollback) => ({ type: 'cancel', rollback })]);
  else if (undoableSteps(task).length > 0)
    candidates.push([{ action: 'undo' }, () => ({ type: 'undo', steps: ticked.steps })]);
  return candidates;
}

/** The task must be `upToDate`. The person is taken to bring the phrase and the proof that an approval needs. */
export function trialsOf(task: Task, actor: Actor, prefetched: Prefetched, ticked: Ticked): Trial[] {
  const proven = { ...actor, authenticatedAt: prefetched.now };
  const attempt = (way: Way, command: OutsideCommand): Trial => {
    const { task: after, refusal } = transition(task, command, proven, prefetched);
    // These were tried with no values, and those are checked only once the person is found to be allowed.
    const lacksValues =
      ['answer', 'edit', 'send_event'].includes(way.action) && refusal?.code.startsWith('invalid_') === true;
    return { way, after, refusal: lacksValues ? undefined : refusal };
  };
  // A form asks again at each tick, so the actions that no tick bears on are not tried then.
  const isWanted = ([{ action }]: Candidate): boolean =>
    (!ticked.steps && !ticked.items) || !['cancel', 'reject', 'reveal'].includes(action);
  return candidatesFor(task, ticked)
    .filter(isWanted)
    .flatMap(([way, command]) => {
      const plain = attempt(way, command());
      if (plain.refusal || (way.action !== 'reject' && way.action !== 'cancel')) return [plain];
      const rollback = plain.after.ending?.rollback !== true;
      return [plain, attempt({ ...way, rollback }, command(rollback))];
    });
}
