// The tasks that the released code leaves in flight.
import type { Client, Decision, Submission, TaskStatus } from '../../../client/index.ts';
import { step, type Mode } from '../../support/world.ts';

/** Long enough for the upgrade to come first. */
export const WINDOW_MS = 45_000;

export interface Flight {
  submission: () => Omit<Submission, 'id'>;
  /** How the provider treats the first call of each of these. */
  script?: Record<string, Mode>;
  /** The decisions before the upgrade, the status that they leave it in, and its effects until then. */
  before?: Decision['action'][];
  left: TaskStatus;
  made: string[];
  /** What people do after the upgrade, how it ends, and its further effects. */
  act?: (ann: Client) => Promise<unknown>;
  after?: Decision[];
  ends: TaskStatus;
  toCome: string[];
  /** A timer of the old run holds its effects back for `WINDOW_MS`. */
  isTimed?: true;
}

const of =
  (...steps: object[]) =>
  () => ({ apply: true, plan: { steps } });
const approve = { action: 'approve' } as const;

export const FLIGHTS: Record<string, Flight> = {
  review: {
    submission: () => ({ plan: { steps: [step('write', 'review.a')] } }),
    left: 'waiting',
    made: [],
    after: [approve],
    ends: 'completed',
    toCome: ['write review.a'],
  },
  confirm: {
    submission: of(step('write', 'confirm.a'), step('send', 'confirm.b'), step('write', 'confirm.c')),
    left: 'waiting',
    made: ['write confirm.a'],
    after: [approve],
    ends: 'completed',
    toCome: ['send confirm.b', 'write confirm.c'],
  },
  question: {
    submission: of(
      { id: 'pick', tool: 'ask', parameters: { question: 'Which?', options: ['question.a', 'question.b'] } },
      { tool: 'write', parameters: { name: { $ref: 'pick.choice' } } },
    ),
    left: 'waiting',
    made: [],
    after: [{ action: 'answer', choice: 'question.b' }],
    ends: 'completed',
    toCome: ['write question.b'],
  },
  staged: {
    submission: of(step('later', 'staged.a')),
    before: ['approve'],
    left: 'staged',
    made: [],
    ends: 'completed',
    toCome: ['later staged.a'],
    isTimed: true,
  },
  cancelled: {
    submission: of(step('later', 'cancelled.a')),
    before: ['approve'],
    left: 'staged',
    made: [],
    act: (ann) => ann.cancel('cancelled'),
    ends: 'stopped',
    toCome: [],
  },
  scheduled: {
    submission: () => ({
      ...of(step('write', 'scheduled.a'))(),
      start_at: new Date(Date.now() + WINDOW_MS).toISOString(),
    }),
    left: 'waiting',
    made: [],
    ends: 'completed',
    toCome: ['write scheduled.a'],
    isTimed: true,
  },
  'killed-made': {
    submission: of(step('traced', 'killed-made.a'), step('write', 'killed-made.b')),
    script: { 'traced killed-made.a': 'commit-hang' },
    before: ['approve'],
    left: 'running',
    made: ['traced killed-made.a'],
    ends: 'completed',
    toCome: ['write killed-made.b'],
  },
  'killed-unmade': {
    submission: of(step('write', 'killed-unmade.a'), step('traced', 'killed-unmade.b')),
    script: { 'traced killed-unmade.b': 'refuse-hang' },
    before: ['approve'],
    left: 'running',
    made: ['write killed-unmade.a'],
    ends: 'failed',
    toCome: ['undo killed-unmade.a'],
  },
  'killed-untraced': {
    submission: of(step('send', 'killed-untraced.a')),
    script: { 'send killed-untraced.a': 'commit-hang' },
    before: ['approve'],
    left: 'running',
    made: ['send killed-untraced.a'],
    after: [{ action: 'applied' }],
    ends: 'completed',
    toCome: [],
  },
  'killed-write': {
    submission: of(step('write', 'killed-write.a'), step('write', 'killed-write.b')),
    script: { 'write killed-write.a': 'commit-hang' },
    left: 'running',
    made: ['write killed-write.a'],
    ends: 'completed',
    toCome: ['write killed-write.b'],
  },
  'undo-failed': {
    submission: of(step('write', 'undo-failed.a'), step('write', 'undo-failed.b'), step('write', 'undo-failed.c')),
    script: { 'write undo-failed.c': 'refuse', 'undo undo-failed.b': 'refuse' },
    left: 'needs_attention',
    made: ['write undo-failed.a', 'write undo-failed.b'],
    after: [{ action: 'retry' }],
    ends: 'failed',
    toCome: ['undo undo-failed.b', 'undo undo-failed.a'],
  },
  undone: {
    submission: of(step('write', 'undone.a')),
    left: 'completed',
    made: ['write undone.a'],
    act: (ann) => ann.undo('undone'),
    ends: 'completed',
    toCome: ['undo undone.a'],
  },
};
