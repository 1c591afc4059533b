// The tasks in the pinned ledgers. Old fixtures are opened with this config too, so add to it and change nothing.
import { z } from 'zod';
import type { Client, Decision, RequestView, TaskStatus } from '../../client/index.ts';
import type { Task } from '../../core/task/types.ts';
import { accepted, defineRecipe, defineTool, type Config, type Plan } from '../../index.ts';
import { NO_WINDOWS, PRINCIPALS } from '../support/principals.ts';
import { slowTools, step, worldTools, type Provider } from '../support/world.ts';
import { SINCE_FORMAT_1 } from './scenes-2.ts';

/** The recipe, and the preview of `editing.b`, wait for `held`. */
export function configFor(provider: Provider, held: () => Promise<unknown> = async () => {}): Config {
  const note = defineRecipe({
    name: 'note',
    input: z.object({}),
    plan: () => held().then(() => ({ steps: [step('write', 'planning.a')] })),
  });
  const toolOf = (verb: string, effect: 'irreversible' | 'draft') =>
    defineTool({
      name: verb,
      description: 'A test tool',
      effect,
      input: z.object({ name: z.string() }),
      async preview({ name }) {
        if (name === 'editing.b') await held();
        return { summary: `${verb} ${name}`, facts: { owners: ['bob'] } };
      },
      apply: ({ name }, { idempotencyKey }) => provider.call(`${verb} ${name}`, idempotencyKey),
    });
  const rent = defineTool({
    name: 'rent',
    description: 'A test tool whose undo finishes later',
    effect: 'write',
    input: z.object({ name: z.string() }),
    pollEvery: '1s',
    finishWithin: '2h',
    apply: ({ name }, { idempotencyKey }) => provider.call(`rent ${name}`, idempotencyKey),
    undo: ({ name }, _, { idempotencyKey }) => provider.call(`undo ${name}`, idempotencyKey).then(() => accepted(name)),
    reconcile: async ({ name }) =>
      (await provider.has(`job ${name}`)) ? { outcome: 'applied' } : { outcome: 'pending' },
  });
  const own = [toolOf('page', 'irreversible'), toolOf('close', 'irreversible'), toolOf('new', 'draft'), rent];
  return {
    tools: [...worldTools(provider), ...slowTools(provider), ...own],
    recipes: [note],
    principals: PRINCIPALS,
    policy: {
      ...NO_WINDOWS,
      audit_retention: '365d',
      rules: [
        { id: 'held', match: { parameters: { name: 'staged.a' } }, cancel_window: '30m' },
        { id: 'announced', match: { parameters: { name: 'completed.b' } }, soft_window: '300ms' },
        { id: 'held-set', match: { parameters: { name: 'set-staged.a' } }, cancel_window: '30m' },
        {
          id: 'in-order',
          match: { parameters: { name: 'stages.a' } },
          approvers: [{ owners: true }, { role: 'operator' }],
        },
      ],
      limits: [{ id: 'pages', tools: ['page'], window: '30m', max_calls: 1, on_exceed: 'wait' }],
      breakers: [{ id: 'bookings', tools: ['book'], window: '1m', max_calls: 100 }],
    },
  };
}

export interface Scene {
  /** With none, the recipe writes it. */
  plan?: Plan;
  /** It stops at the plan's review. */
  review?: true;
  instruction?: string;
  /** A team's workflow submits it. A test's Temporal has a run of that workflow only if it `goesOn`. */
  parent?: { workflow: string; follower: string; goesOn: boolean };
  /** It is begun under other settings, before the rest. */
  isEarly?: true;
  /** It would not stay as it is for long, so it is begun just before the dump. */
  isLast?: true;
  /** The scene behind which it stands in line for a lock. */
  after?: string;
  /** The decisions that bring it to `pinned`. */
  before?: (Decision['action'] | Decision)[];
  /** What else happens to it before the dump. */
  meanwhile?: (ann: Client, bob: Client) => Promise<unknown>;
  /** What the provider has sent to the callback address of its accepted call, which has yet to end. */
  callsBack?: string;
  /** A call that it is in the middle of, after the effect was made. */
  hangsAt?: string;
  pinned: TaskStatus;
  holds?: (task: Task) => boolean;
  /** What it waits for, other than a decision. */
  onward?: (ann: Client) => Promise<unknown>;
  /** It goes on only after half an hour, so its recorded history ends with a cancel. */
  needsTime?: true;
  /** The effects that are still to come, and how it ends. */
  toCome: string[];
  ends: TaskStatus;
  /** How one that is `waiting` ends if nobody comes for decades. `either` is completed or failed. Default: `expired`. */
  lapses?: 'completed' | 'failed' | 'either';
}

const of = (...steps: Plan['steps']): Plan => ({ steps });
const ask = { id: 'pick', tool: 'ask', parameters: { question: 'Which?', options: ['question.a', 'question.b'] } };
const picked = { id: 'a', tool: 'write', parameters: { name: { $ref: 'pick.choice' } } };

const FIRST: Record<string, Scene> = Object.fromEntries(
  (
    [
      ['planning', 'planning', 'completed', ['write planning.a'], {}],
      ['review', 'waiting', 'completed', ['write review.a'], { plan: of(step('write', 'review.a')), review: true }],
      ['confirm', 'waiting', 'completed', ['send confirm.a'], { plan: of(step('send', 'confirm.a')) }],
      ['question', 'waiting', 'completed', ['write question.a'], { plan: of(ask, picked) }],
      ['staged', 'staged', 'completed', ['send staged.a'], { plan: of(step('send', 'staged.a')), before: ['approve'] }],
      ['halted', 'halted', 'completed', ['book halted.a'], { plan: of(step('book', 'halted.a')) }],
      [
        'running',
        'running',
        'completed',
        ['write running.b'],
        {
          plan: of(step('pay', 'running.a', { parameters: { cents: 500 } }), step('write', 'running.b')),
          before: ['approve'],
          hangsAt: 'pay running.a',
        },
      ],
      [
        'back',
        'rolling_back',
        'failed',
        ['undo back.a'],
        {
          plan: of(step('write', 'back.a'), step('write', 'back.b'), step('write', 'back.refused')),
          hangsAt: 'undo back.b',
        },
      ],
      ['unknown', 'needs_attention', 'completed', [], { plan: of(step('send', 'unknown.lost')), before: ['approve'] }],
      ['settled', 'completed', 'completed', [], { plan: of(step('traced', 'settled.lost')), before: ['approve'] }],
      [
        'completed',
        'completed',
        'completed',
        [],
        { plan: of(step('read', 'completed.a'), step('write', 'completed.b')) },
      ],
      ['stopped', 'stopped', 'stopped', [], { plan: of(step('send', 'stopped.a')), before: ['reject'] }],
      ['failed', 'failed', 'failed', [], { plan: of(step('write', 'failed.a'), step('write', 'failed.refused')) }],
    ] satisfies [string, TaskStatus, TaskStatus, string[], Partial<Scene>][]
  ).map(([id, pinned, ends, toCome, rest]) => [id, { pinned, ends, toCome, ...rest }]),
);

/** By task id. A call on a name that ends in `.refused` is refused, and one on `.lost` loses its answer. */
export const SCENES: Record<string, Scene> = { ...FIRST, ...SINCE_FORMAT_1 };

export const submissionOf = (id: string, { plan, review, instruction }: Scene) => ({
  id,
  apply: !review,
  ...(instruction && { instruction }),
  ...(plan ? { plan } : { recipe: 'note', input: {} }),
});

function yesTo({ kind, labels, schema }: RequestView): Decision {
  if (kind === 'question')
    return { action: 'answer', ...(schema ? { answer: { tag: 'form.a' } } : { choice: labels?.[0] }) };
  return { action: kind === 'unknown_outcome' ? 'applied' : kind === 'stalled' ? 'retry' : 'approve' };
}

/** Gives the task what it waits for, and says yes to whatever it asks, until it ends. */
export async function carry(ann: Client, id: string) {
  await SCENES[id]?.onward?.(ann);
  for (let request; (request = await ann.waitForRequest(id));) await ann.decide(request.id, yesTo(request));
  return ann.waitForEnd(id);
}
