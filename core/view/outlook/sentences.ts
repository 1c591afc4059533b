// What an action leads to, in words for the person who is about to take it.
import type { Offer } from '../../api/outlook.ts';
import { standingsOf } from '../../policy/approvers.ts';
import type { Request } from '../../stored/request.ts';
import type { Prefetched } from '../../task/commands.ts';
import { maskedSummary } from '../../task/content/item.ts';
import { statusOf, stepAt, waitsForLocks } from '../../task/focus.ts';
import { isBusy, isOpen } from '../../task/moves.ts';
import { findStep, isInItem, itemNumberOf, nameOf, placeOf } from '../../task/pages.ts';
import { allCalls } from '../../task/standing.ts';
import type { Trial } from '../../task/trials.ts';
import type { Step, Task } from '../../task/types.ts';
import { distinct } from '../../values/json.ts';
import { count, sentence, shortened } from '../../values/prose.ts';
import { absolute, iso } from '../../values/time.ts';
import { haltOf } from '../words.ts';
import { doomed, fatesOf, undermined, undosOf, WILL_NOT_RUN, type Fates, type Undos } from './fates.ts';

const MOST_NAMED = 3;
const MOST_WARNINGS = 5;
const LONGEST_NAME = 100;

/** Such as `step 1 (Hold order O-1), 12 items of step 2 (refunds) and 40 more`. */
function names(task: Task, calls: readonly Step[]): string {
  const places = distinct(calls.map(placeOf)).toSorted((a, b) => a - b);
  const named = places.slice(0, MOST_NAMED).map((place) => {
    const step = stepAt(task, place);
    const items = new Set(calls.filter((call) => isInItem(call) && placeOf(call) === place).map(itemNumberOf));
    if (items.size === 0) return `step ${place + 1} (${shortened(maskedSummary(step), LONGEST_NAME)})`;
    // A count would be out of date by the time that it is read.
    const isMoving = !task.request && (step.state === 'cleared' || task.stage === 'ending');
    return `${isMoving ? 'some items' : count(items.size, 'item')} of step ${place + 1} (${step.id})`;
  });
  const more = places.length - named.length;
  return named.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

const line = (task: Task, label: string, calls: readonly Step[]): string[] =>
  calls.length > 0 ? [sentence(`${label}: ${names(task, calls)}`)] : [];

/** Such as `1 more person with the role security`. */
function stillNeeded(task: Task, { votes, shown }: Request): string {
  const unmet = standingsOf(votes, shown.approvers, task).flatMap(
    ({ demand: { quorum, role, owners }, approvedBy }) => {
      const left = quorum - approvedBy.length;
      const who = `${owners ? ' among its owners' : ''}${role === null ? '' : ` with the role ${role}`}`;
      return left > 0 ? [`${left} more ${left === 1 ? 'person' : 'people'}${who}`] : [];
    },
  );
  return distinct(unmet).join(', and ');
}

/** An undo that failed holds up those of all earlier steps, until a person says what is to be done about it. */
const hasStuck = (task: Task): boolean => allCalls(task, 'stuck').length > 0;

/** Where the task goes next. */
function course(before: Task, after: Task, fates: Fates): string[] {
  const { request, stage, startAt, authoring } = after;
  if (request?.kind === 'confirm' && request.id === before.request?.id)
    return [`Your approval is counted, but nothing runs yet. It needs ${stillNeeded(after, request)}.`];
  if (request?.id === before.request?.id && request)
    return ['No later step runs. The open request still needs its answer.'];
  if (request) return [sentence(`Another request then opens: ${shortened(request.shown.summary, 2 * LONGEST_NAME)}`)];
  if (hasStuck(after)) return ['Another request then opens, about the other undos that failed.'];
  if (before.undoUntil !== null) return [];
  if (stage === 'ended') return [`The task ends as ${statusOf(after)}.`];
  if (stage === 'ending') return ['No later step runs, and the task ends.'];
  if (before.request?.kind === 'stalled')
    return ['A worker takes it up again. If it is still stuck, a person is asked again.'];
  if (stage === 'planning') {
    const otherwise = authoring?.setback?.ending.rollback ? 'what was done is rolled back' : 'the task ends';
    return [`The planner is asked for another plan, which a person reviews. If it finds none, ${otherwise}.`];
  }
  const told = new Set([...fates.values(), doomed(after)].flat().map(placeOf));
  const later = after.steps.filter((step) => isOpen(step) && !told.has(step.index));
  if (before.request?.kind !== 'plan') return line(after, 'The plan goes on with', later);
  const when = stage === 'scheduled' ? ` at ${absolute(iso(startAt ?? 0))}` : '';
  return [
    `The plan starts${when}. Steps that need no confirmation then run, and each confirmation is still asked for.`,
  ];
}

/** What holds back all that the other lines tell of. */
function holdUps(after: Task): string[] {
  return [
    ...(after.haltedBy === null ? [] : [`But the task is ${haltOf(after.haltedBy)}.`]),
    ...(waitsForLocks(after) ? ['But first the task waits until no other task has its locks.'] : []),
  ];
}

function undoLines(before: Task, after: Task, { unsettled, sure, maybe, standing }: Undos): string[] {
  const label = hasStuck(after)
    ? 'Rolled back only once no failed undo is left'
    : before.stage === 'ended'
      ? 'Is undone'
      : 'Is rolled back';
  const isNew = ({ index }: Step): boolean => findStep(before, index)?.state !== 'undo_failed';
  return [
    ...line(before, 'Under way, and cannot be called back', unsettled.filter(isBusy)),
    ...line(before, label, sure.filter(isNew)),
    ...line(
      before,
      'Its follow-up is cancelled, unless that has run',
      sure.filter(({ followUp }) => followUp !== null),
    ),
    ...line(before, 'Rolled back or not, depending on what became of the last call', maybe),
    ...(after.ending ? line(before, 'Still stands', standing.filter(isNew)) : []),
  ];
}

/** Whether a later condition, list or time comes from the result or the data that the person will give, which the trial lacked. */
function turnsOnValue(task: Task, { action }: Trial['way']): boolean {
  if (task.ending || (action !== 'applied' && action !== 'send_event')) return false;
  const given = [...allCalls(task, 'unsure'), ...task.steps.filter(({ state }) => state === 'waiting')].map(nameOf);
  return allCalls(task, 'open').some(
    ({ when, set, wait, refers }) => (when ?? set ?? wait) && refers.some((name) => given.includes(name)),
  );
}

/** For the actions that could not be tried to their end, since that takes values which the person has yet to give. */
function withoutValues(task: Task, way: Trial['way']): string[] | undefined {
  if (way.action === 'reveal') return ['The masked values are shown to you, and the audit records that.'];
  if (way.action === 'answer') return ['The plan goes on with your answer.'];
  if (way.action === 'edit') {
    const voters = distinct(task.request?.votes.map(({ id }) => id) ?? []).join(', ');
    const voided = voters === '' ? [] : [`The approval by ${voters} no longer counts.`];
    return ['Nothing is approved. The change is checked, and gets a new request.', ...voided];
  }
  const needs = way.data ? [`The plan reads ${way.data === '…' ? 'all' : way.data} of the event's data.`] : [];
  if (!turnsOnValue(task, way)) return way.data ? [...needs, 'It goes on with the values that you give.'] : undefined;
  return [
    ...needs,
    ...line(task, 'Counts as done', allCalls(task, 'unsure')),
    'Which steps run next depends on the values that you give.',
  ];
}

export function offerOf(before: Task, { way, after }: Trial, prefetched: Prefetched): Offer {
  const plain = withoutValues(before, way);
  if (plain) return { ...way, stops: false, undoes: [], leads_to: plain, warnings: [] };
  const fates = fatesOf(before, after, prefetched.now);
  const undos = undosOf(after, prefetched);
  // The planner may well bring back the steps that are dropped to make way for its new plan.
  const label = (fate: string): string => (fate === WILL_NOT_RUN && after.stage === 'planning' ? 'Dropped' : fate);
  return {
    ...way,
    stops: after.ending !== null,
    undoes: distinct([...undos.sure, ...undos.maybe].map((step) => stepAt(after, placeOf(step)).id)),
    leads_to: [
      ...[...fates].flatMap(([fate, calls]) => line(before, label(fate), calls)),
      ...undoLines(before, after, undos),
      ...course(before, after, fates),
      ...holdUps(after),
    ],
    warnings: undermined(after, undos)
      .slice(0, MOST_WARNINGS)
      .map(
        ([step, needed]) => `What ${names(after, [step])} did would still stand, and it needs ${names(after, needed)}.`,
      ),
  };
}
