// A clean campaign counts only if its judge can find each fault.
import { expect, it } from 'vitest';
import type { Report } from '../../core/view/schema.ts';
import { judge, type Said } from './judge.ts';
import type { Received } from './provider.ts';
import { scenarios } from './scenario.ts';

const plan = { steps: [{ id: 'b', tool: 'book' }] };
const said: Said = { approvals: [{ step: 'b', at: 10 }], cancelledAt: null, lost: [] };
const made: Received = { task: 't', step: 'b', phase: 'apply', key: 'k', at: 20, committedAt: 30 };
const undone: Received = { ...made, phase: 'undo', at: 40, committedAt: 40 };
const report = (lists: Partial<Report>): Report => ({
  reason: 'failed',
  message: '',
  instead: null,
  stands: [],
  undone: [],
  read: [],
  failed: [],
  not_run: [],
  ...lists,
});
const stands = report({ stands: ['b'] });

it.each<[string, string, Partial<Said>, Received[], Report | null]>([
  ['an effect that stands', '', {}, [made], stands],
  ['an undo after a cancel', '', { cancelledAt: 35 }, [made, undone], report({ undone: ['b'] })],
  ['a second effect, under another key', 'duplicate', {}, [made, { ...made, key: 'other' }], stands],
  ['a second undo', 'duplicate', {}, [made, undone, { ...undone }], report({ undone: ['b'] })],
  ['an effect before its approval', 'unapproved', { approvals: [{ step: 'b', at: 21 }] }, [made], stands],
  ['the approval of another step', 'unapproved', { approvals: [{ step: 'a', at: 10 }] }, [made], stands],
  ['a call that commits after a cancel', 'after-cancelled', { cancelledAt: 25 }, [made], stands],
  ['a request that came back', 'lost-decision', { lost: ['r'] }, [made], stands],
  ['a task that never ends', 'stuck', {}, [made], null],
  ['an effect that is called failed', 'false-report', {}, [made], report({ failed: ['b'] })],
  ['an effect that never came', 'false-report', {}, [], stands],
  ['a step that is listed twice', 'false-report', {}, [made], report({ stands: ['b'], failed: ['b'] })],
  ['a completed task with a step missing', 'false-report', {}, [], report({ reason: 'completed', not_run: ['b'] })],
  ['an undo before its effect', 'false-report', {}, [made, { ...undone, at: 25 }], report({ undone: ['b'] })],
])('judges %s', (_, rule, more, calls, given) => {
  const found = judge({ plan, ...said, ...more }, calls, given);
  expect(found.map((each) => each.rule).join()).toBe(rule);
});

it('makes the same round from the same seed, with a task at every point', () => {
  const round = scenarios('1', 20, 4);
  expect(scenarios('1', 20, 4)).toEqual(round);
  expect(new Set(round.slice(4).map(({ phase, point }) => `${phase} ${point}`)).size).toBe(16);
});
