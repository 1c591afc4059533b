// MCP gives a call no id, so a repeat is known by its content. Equal calls are numbered in their task ids, which lets
// any server find the latest one in the ledger, also after a restart.
import { createHmac } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { canonicalJson } from '../../core/hash.ts';
import type { JsonObject } from '../../core/json.ts';
import { BelayerError } from '../../core/refusal.ts';
import { hasEnded, type TaskView } from '../../core/view/schema.ts';
import type { Caller } from './caller.ts';

/** For this long after its end, a repeat is taken to be about that task, unless its outcome is known to be collected. */
const RECENT_MS = 10 * 60_000;

/** What this process last answered for each kind of call. Without it, a repeat errs towards joining. */
export type Answers = LRUCache<string, { number: number; collected: boolean }>;

export function createAnswers(): Answers {
  return new LRUCache({ max: 10_000 });
}

interface Place {
  id: string;
  /** The task that this call repeats. */
  joined: TaskView | undefined;
  answered(collected: boolean): void;
}

export async function placeCall(caller: Caller, answers: Answers, tool: string, input: JsonObject): Promise<Place> {
  // Keyed, since a task's id is in Temporal's history and the logs, and must not let its content be guessed.
  const content = canonicalJson([tool, input, caller.terms]);
  const key = createHmac('sha256', caller.secret).update(content).digest('hex').slice(0, 24);
  const idOf = (number: number): string => `mcp-${key}-${number}`;
  const known = answers.get(key);
  const { number, task } = await latest((each) => find(caller, idOf(each)), known?.number ?? 1);
  const joins = task !== undefined && isRepeatOf(task, known?.number === number ? known.collected : undefined);
  const own = joins ? number : number + 1;
  const answered = (collected: boolean): void => void answers.set(key, { number: own, collected });
  if (!joins) answered(false);
  return { id: idOf(own), joined: joins ? task : undefined, answered };
}

function isRepeatOf(task: TaskView, collected: boolean | undefined): boolean {
  if (!hasEnded(task)) return true;
  const isRecent = Date.now() - Date.parse(task.ended_at ?? '') < RECENT_MS;
  // A model that will not take no for an answer must not page the person again and again.
  if (task.report?.reason === 'rejected' && isRecent) return true;
  if (collected !== undefined) return !collected;
  return isRecent && task.plan.steps.some(({ effect }) => effect !== 'read');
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
