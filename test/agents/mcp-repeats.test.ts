// How long an ended call answers an equal one. The tasks are given as data, since an hour has to pass.
import { expect, test } from 'vitest';
import type { TaskView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { Caller } from '../../server/mcp/caller.ts';
import { createAnswers, placeCall } from '../../server/mcp/join.ts';

test.each([
  ['irreversible', 45, true],
  ['irreversible', 24 * 60, false],
  ['read', 5, true],
  ['read', 45, false],
])('an uncollected outcome (%s) that is %i minutes old answers a repeat: %s', async (effect, minutes, joins) => {
  const tasks = new Map<string, TaskView>();
  const task = async (id: string) => tasks.get(id) ?? refuse('not_found', 'There is no such task.', '');
  const caller = { secret: 's', terms: {}, routes: { task } } as unknown as Caller;
  const submit = (id: string) => {
    const ended_at = new Date(Date.now() - minutes * 60_000).toISOString();
    tasks.set(id, { id, status: 'completed', ended_at, plan: { steps: [{ effect }] } } as TaskView);
    return task(id);
  };
  const answers = createAnswers();
  await placeCall(caller, answers, ['tool', {}], submit);
  const { joined } = await placeCall(caller, answers, ['tool', {}], submit);
  expect([joined, tasks.size]).toEqual([joins, joins ? 1 : 2]);
});
