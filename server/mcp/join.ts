// MCP gives a call no id, so a repeat is known by its content. Equal calls are numbered in their task ids, which lets
// any server find the latest one in the ledger, also after a restart.
import { createHmac } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { BelayerError } from '../../core/errors/refusal.ts';
import { canonicalJson } from '../../core/values/hash.ts';
import type { JsonObject } from '../../core/values/json.ts';
import type { Caller } from './caller.ts';

/** For this long after its end, a repeat is taken to be about that task, unless its outcome is known to be collected. */
const RECENT_MS = 10 * 60_000;
/**
 * How long an effect's outcome waits to be collected. A person may approve a call and return to the chat a while later,
 * but tomorrow's equal call, such as a daily reminder, is meant to happen again.
 */
const UNCOLLECTED_MS = 60 * 60_000;

/** What this process knows of each kind of call. Without it, a repeat errs towards joining. */
export interface Answers {
  last: LRUCache<string, { number: number; collected: boolean }>;
  /** Equal calls are placed one at a time, so that the second of two that come together knows that it is a repeat. */
  placing: Map<string, Promise<unknown>>;
}

export function createAnswers(): Answers {
  return { last: new LRUCache({ max: 10_000 }), placing: new Map() };
}

export interface PlacedCall {
  task: TaskView;
  /** Whether an earlier call made the task. */
  joined: boolean;
  answered(collected: boolean): void;
}

/** Finds the task that this call repeats, or has `submit` make one under the id that it is given. */
export function placeCall(
  caller: Caller,
  { last, placing }: Answers,
  [tool, input]: [string, JsonObject],
  submit: (id: string) => Promise<TaskView>,
): Promise<PlacedCall> {
  // Keyed, since a task's id is in Temporal's history and the logs, and must not let its content be guessed.
  const content = canonicalJson([tool, input, caller.terms]);
  const key = createHmac('sha256', caller.secret).update(content).digest('hex').slice(0, 24);
  const idOf = (number: number): string => `mcp-${key}-${number}`;

  async function place(): Promise<PlacedCall> {
    const known = last.get(key);
    const { number, task } = await latest((each) => find(caller, idOf(each)), known?.number ?? 1);
    const joined = task !== undefined && isRepeatOf(task, known?.number === number ? known.collected : undefined);
    const own = joined ? number : number + 1;
    const answered = (collected: boolean): void => void last.set(key, { number: own, collected });
    if (!joined) answered(false);
    return { task: joined ? task : await submit(idOf(own)), joined, answered };
  }

  const placed: Promise<PlacedCall> = Promise.resolve(placing.get(key))
    .then(place, place)
    .finally(() => placing.get(key) === placed && placing.delete(key));
  placing.set(key, placed);
  return placed;
}

function isRepeatOf(task: TaskView, collected: boolean | undefined): boolean {
  if (!hasEnded(task)) return true;
  const ageMs = Date.now() - Date.parse(task.ended_at ?? '');
  // A model that will not take no for an answer must not page the person again and again.
  if (task.report?.reason === 'rejected' && ageMs < RECENT_MS) return true;
  const hasEffect = task.plan.steps.some(({ effect }) => effect !== 'read');
  if (collected === undefined) return hasEffect && ageMs < RECENT_MS;
  return !collected && ageMs < (hasEffect ? UNCOLLECTED_MS : RECENT_MS);
}

async function find({ routes }: Caller, id: string): Promise<TaskView | undefined> {
  try {
    return await routes.task(id);
  } catch (error) {
    if (error instanceof BelayerError && error.code === 'not_found') return undefined;
    throw error;
  }
}

/** The highest number that has a task, or 0. Numbers have no gaps, so it doubles its stride and then halves it. */
async function latest(
  taskAt: (number: number) => Promise<TaskView | undefined>,
  guess: number,
): Promise<{ number: number; task: TaskView | undefined }> {
  let task = await taskAt(guess);
  let [low, high] = task ? [guess, Infinity] : [0, guess];
  for (let stride = 1; high - low > 1; stride *= 2) {
    const number = high === Infinity ? low + stride : Math.floor((low + high) / 2);
    const found = await taskAt(number);
    if (found) [low, task] = [number, found];
    else high = number;
  }
  return { number: low, task };
}
