// A task in each state that format 2 added. `holds` says what must be stored for the scene to stand for that state.
import { everyStep, isInItem } from '../../core/task/pages.ts';
import type { Step, Task } from '../../core/task/types.ts';
import type { Plan } from '../../index.ts';
import { largesOf } from '../../ledger/large/rows.ts';
import { step } from '../support/world.ts';
import type { Scene } from './scenes.ts';

const of = (...steps: Plan['steps']): Plan => ({ steps });
const named = (tool: string, $ref: string, more: object = {}) => ({
  id: tool,
  tool,
  parameters: { name: { $ref }, ...more },
});
const over = (id: string, names: string, ...steps: ReturnType<typeof named>[]) =>
  of({ id: 'all', for_each: names.split(' ').map((name) => `${id}.${name}`), steps });

const some = (check: (step: Step) => unknown) => (task: Task) => everyStep(task).some(check);
const itemsAre = (states: string) => (task: Task) =>
  everyStep(task)
    .filter(isInItem)
    .map(({ state }) => state)
    .join(' ') === states;
const isWaiting = some(({ state }) => state === 'waiting');

const sendEach = named('send', 'item');
const LARGE = `large.${'0123456789'.repeat(1700)}`;
const INSTRUCTION = 'Send the March report to ivy@example.org';
const schema = { type: 'object', properties: { tag: { type: 'string' } }, required: ['tag'] };

/** Unless one says otherwise, it is pinned while `waiting`, and ends `completed`. */
const SCENES: Record<string, Partial<Scene> & Pick<Scene, 'plan' | 'toCome' | 'holds'>> = {
  set: {
    plan: over('set', 'a b', sendEach),
    holds: ({ request }) => request?.shown.set?.count === 2,
    toCome: ['send set.a', 'send set.b'],
  },
  parallel: {
    plan: of({ id: 'all', parallel: [step('send', 'parallel.a')] }),
    holds: ({ request, steps }) => Boolean(request && steps[0]?.tool === 'parallel'),
    toCome: ['send parallel.a'],
  },
  'set-staged': {
    plan: over('set-staged', 'a b c', sendEach),
    before: [{ action: 'edit', leave_out: ['2'] }, 'approve'],
    pinned: 'staged',
    holds: some(({ entry }) => entry?.isLeftOut),
    needsTime: true,
    toCome: ['send set-staged.a', 'send set-staged.c'],
  },
  'set-running': {
    plan: over('set-running', 'a b c', named('pay', 'item', { cents: 100 })),
    before: ['approve'],
    hangsAt: 'pay set-running.b',
    pinned: 'running',
    holds: itemsAre('done applying cleared'),
    toCome: ['pay set-running.c'],
  },
  'set-held': {
    plan: over('set-held', 'a', named('write', 'item'), named('send', 'write.name')),
    holds: itemsAre('done awaiting_confirmation'),
    toCome: ['send set-held.a'],
  },
  'set-unknown': {
    plan: over('set-unknown', 'a lost c', sendEach),
    before: ['approve'],
    pinned: 'needs_attention',
    holds: itemsAre('done unknown cleared'),
    toCome: ['send set-unknown.c'],
  },
  'set-back': {
    plan: over('set-back', 'a b refused', named('write', 'item')),
    hangsAt: 'undo set-back.b',
    pinned: 'rolling_back',
    holds: itemsAre('undo_due undoing failed'),
    toCome: ['undo set-back.a'],
    ends: 'failed',
  },
  paced: {
    plan: over('paced', 'a b', named('page', 'item')),
    before: ['approve'],
    pinned: 'running',
    holds: some(({ paced }) => paced),
    needsTime: true,
    toCome: ['page paced.b'],
  },
  span: {
    plan: of({ wait: { for: '30m' } }, step('write', 'span.a')),
    holds: isWaiting,
    needsTime: true,
    toCome: ['write span.a'],
    lapses: 'completed',
  },
  until: {
    plan: of({ wait: { until: new Date(Date.now() + 1_800_000).toISOString() } }, step('write', 'until.a')),
    holds: isWaiting,
    needsTime: true,
    toCome: ['write until.a'],
    lapses: 'completed',
  },
  event: {
    plan: { locks: ['printer'], ...of({ wait: { event: 'back', timeout: '14d' } }, step('write', 'event.a')) },
    holds: (task) => isWaiting(task) && task.locks?.isHeld === true,
    onward: (ann) => ann.sendEvent('event', { name: 'back' }),
    toCome: ['write event.a'],
    lapses: 'failed',
  },
  'in-line': {
    plan: { locks: ['printer'], ...of(step('write', 'in-line.a')) },
    after: 'event',
    holds: ({ locks }) => Boolean(locks?.waitsUntil),
    toCome: ['write in-line.a'],
    lapses: 'either',
  },
  early: {
    plan: of(step('send', 'early.a'), { id: 'news', wait: { event: 'news' } }, named('write', 'news.data')),
    meanwhile: (ann) => ann.sendEvent('early', { name: 'news', data: 'early.b' }),
    holds: ({ received, request }) => Boolean(request && received?.events.length),
    toCome: ['send early.a', 'write early.b'],
  },
  kept: {
    plan: of(step('write', 'kept.a'), step('write', 'kept.b', { keep: true }), {
      wait: { event: 'never', timeout: '30m' },
    }),
    holds: (task) => isWaiting(task) && task.steps[1]?.keep === true,
    needsTime: true,
    toCome: ['undo kept.a'],
    ends: 'failed',
    lapses: 'failed',
  },
  check: {
    plan: of(
      step('read', 'check.lost', { expect: { ref: 'lost.name', equals: 'check.lost', within: '2h', every: '30m' } }),
      step('write', 'check.b'),
    ),
    holds: some(({ expect, state, attempts }) => expect && state === 'cleared' && attempts.length > 0),
    needsTime: true,
    toCome: ['read check.lost', 'write check.b'],
    lapses: 'completed',
  },
  form: {
    plan: of({ id: 'it', tool: 'ask', parameters: { question: 'Which?', schema } }, named('write', 'it.answer.tag')),
    holds: ({ request }) => Boolean(request?.shown.schema),
    toCome: ['write form.a'],
  },
  accepted: {
    plan: of(step('ship', 'accepted.a'), named('write', 'a')),
    before: ['approve'],
    callsBack: 'accepted.b',
    holds: some(({ attempts, handle, heard }) => attempts[0]?.accepted && handle && heard?.given),
    toCome: ['write accepted.b'],
    lapses: 'completed',
  },
  'accepted-undo': {
    plan: of(step('write', 'accepted-undo.a'), step('rent', 'accepted-undo.b'), step('write', 'accepted-undo.refused')),
    pinned: 'rolling_back',
    holds: some(({ state, attempts }) => state === 'undoing' && attempts.at(-1)?.accepted),
    toCome: ['undo accepted-undo.a'],
    ends: 'failed',
  },
  stages: {
    plan: of(step('close', 'stages.a')),
    meanwhile: async (ann, bob) => bob.decide((await ann.waitForRequest('stages'))!.id, { action: 'approve' }),
    holds: ({ request }) => request?.votes.length === 1 && request.shown.approvers.some(({ stage }) => stage),
    toCome: ['close stages.a'],
  },
  stall: {
    plan: of(step('new', 'stall.a')),
    pinned: 'planning',
    holds: ({ stall, request }) => stall?.cause === 'lacking' && !request,
    toCome: ['new stall.a'],
  },
  stalled: {
    plan: of(step('new', 'stalled.a')),
    isEarly: true,
    pinned: 'needs_attention',
    holds: ({ request }) => request?.kind === 'stalled',
    toCome: ['new stalled.a'],
  },
  large: {
    plan: of(step('send', LARGE, { id: 'a' })),
    holds: some((each) => each.state === 'awaiting_confirmation' && largesOf(each).length > 0),
    toCome: [`send ${LARGE}`],
  },
  instructed: {
    plan: of(step('send', 'instructed.a')),
    instruction: INSTRUCTION,
    holds: ({ instruction, request }) => Boolean(request) && instruction === INSTRUCTION,
    toCome: ['send instructed.a'],
  },
  followed: {
    plan: of(step('send', 'followed.a')),
    parent: { workflow: 'parent', follower: 'follower', goesOn: true },
    holds: ({ parent, request }) => Boolean(request) && parent?.followers.length === 1,
    toCome: ['send followed.a'],
  },
  orphan: {
    plan: of(step('send', 'orphan.a')),
    parent: { workflow: 'gone', follower: 'forsaken', goesOn: false },
    holds: ({ parent, request }) => Boolean(request) && parent?.workflow === 'gone',
    toCome: [],
    ends: 'stopped',
  },
  erased: {
    plan: of(step('pay', 'erased.a', { parameters: { cents: 700 } })),
    isEarly: true,
    before: ['approve'],
    pinned: 'completed',
    holds: ({ erasure, steps: [paid] }) =>
      Boolean(erasure) && paid?.traits.description === 'Send erased.a' && paid.reviewed?.amounts[0]?.minor === 700,
    toCome: [],
  },
  // The ledger has lost the calls a and b. It is asking about the first, and only the doubt keeps it from making b again.
  doubt: {
    plan: of(step('send', 'doubt.a'), step('write', 'doubt.b'), step('send', 'doubt.c')),
    isEarly: true,
    pinned: 'needs_attention',
    holds: ({ doubt, steps }) => doubt?.callsBefore === 2 && steps[0]?.attempts[0]?.isPresumed === true,
    toCome: ['send doubt.c'],
  },
  editing: {
    plan: of(step('close', 'editing.a')),
    isLast: true,
    // It is answered only once a worker has previewed the new call.
    meanwhile: async (ann) => {
      const { id } = (await ann.waitForRequest('editing'))!;
      ann.decide(id, { action: 'edit', parameters: { name: 'editing.b' } }).catch(() => {});
    },
    holds: ({ request }) => Boolean(request?.edit),
    onward: async (ann) => {
      for await (const { request } of ann.watch('editing')) if (request?.summary.includes('editing.b')) return;
    },
    toCome: ['close editing.b'],
  },
};

export const SINCE_FORMAT_1: Record<string, Scene> = Object.fromEntries(
  Object.entries(SCENES).map(([id, scene]) => [id, { pinned: 'waiting', ends: 'completed', ...scene }]),
);
