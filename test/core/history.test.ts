import { expect, test } from 'vitest';
import { SYSTEM } from '../../core/actor.ts';
import type { AuditRecord } from '../../core/api/audit.ts';
import { entry } from '../../core/audit/records.ts';
import { describeRecord, remarksOn } from '../../core/view/history.ts';

const record = (event: string, fields: Partial<AuditRecord> = {}): AuditRecord => ({
  ...entry(event, SYSTEM, 0, {}),
  sequence: 1,
  hash: '',
  ...fields,
});
const step_id = 'refund';

test.each<[string, Partial<AuditRecord>, string]>([
  ['task_cancelled', { action: 'cancelled' }, 'The task was cancelled.'],
  ['task_cancelled', { action: 'undo' }, 'The undos that had not begun were stopped.'],
  ['task_ended', { action: 'denied' }, 'The task ended, because policy denied a step.'],
  ['request_decided', { action: 'approve' }, 'The plan was approved.'],
  ['request_decided', { action: 'reject', step_id: 'step_3' }, 'Step 3 was rejected.'],
  [
    'request_decided',
    { action: 'not_applied', step_id },
    'The call in doubt for step refund was said not to have happened.',
  ],
  ['request_decided', { action: 'retry' }, 'Another try was chosen after the task got stuck.'],
  [
    'call_stopped',
    { action: 'cancelled', execution_result: 'cancelled', step_id },
    'Step refund was cancelled before it ran.',
  ],
  ['call_stopped', { execution_result: 'failure', step_id }, 'Step refund failed.'],
  ['call_ended', { execution_result: 'success', step_id }, 'Step refund succeeded.'],
  ['undo_ended', { execution_result: 'unknown', step_id }, 'The outcome of the undo of step refund is unknown.'],
  ['command_refused', { action: 'trip_breaker' }, 'An attempt to trip a breaker was refused.'],
  ['command_refused', { action: 'constructor' }, 'A command was refused.'],
  ['grant_made', { subject: 'g_5f3a', user_id: 'ann' }, 'A grant was made for ann.'],
  ['breaker_tripped', { subject: 'ledger-restored' }, 'All calls were held, because the ledger has lost commits.'],
  ['from_a_later_version', {}, 'From a later version.'],
])('%s with %o reads as a sentence', (event, fields, sentence) => {
  expect(describeRecord(record(event, fields))).toBe(sentence);
});

test("a refusal's code and a flag's are put into words", () => {
  const fields = {
    error_message: 'Refused: wrong_phrase.',
    flags: ['limit_exceeded', 'default_branch', 'limit_exceeded'],
  };
  expect(remarksOn(record('command_refused', fields))).toEqual([
    'The phrase was wrong or missing.',
    'Flagged: over a limit; default branch.',
  ]);
});
