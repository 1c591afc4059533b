import type { Guard } from './guard.ts';

/** What keeps calls safe when the ledger loses commits. */
export const RESTORES: Record<string, Required<Guard>> = {
  'restore-noticed': {
    without: 'a state that Temporal saw and the ledger has lost goes unnoticed',
    file: 'core/task/restore/compare.ts',
    cut: ['if (lost.length > 0) {', 'if (false) {'],
    test: ['test/production/restore.test.ts', 'is noticed from a live run'],
  },
  'restore-breaker': {
    without: "a restore that one task shows holds no other task's calls",
    file: 'core/task/restore/compare.ts',
    cut: ['if (isNews) revision.emit(', 'if (false) revision.emit('],
    test: ['test/production/restore.test.ts', 'is noticed from closed runs'],
  },
  'restore-declared': {
    without: 'a declared restore puts nothing in doubt',
    file: 'core/task/restore/compare.ts',
    cut: ['if (isUncompared && (', 'if (false && ('],
    test: ['test/production/restore.test.ts', 'can be declared'],
  },
  'restore-call': {
    without: 'a call that a restore may have lost is made again',
    file: 'core/task/focus.ts',
    cut: ["phase === 'apply' ? mayHaveRun :", "phase === 'apply' ? false :"],
    test: ['test/losses/sets.test.ts', 'to the middle of a set'],
  },
  'restore-undo': {
    without: 'an undo that a restore may have lost is made again',
    file: 'core/task/focus.ts',
    cut: ['placeOf(step) >= doubt.undosFrom || isOwnRollback', 'false'],
    test: ['test/losses/sets.test.ts', 'to the middle of a rollback'],
  },
  'restore-cancel': {
    without: 'a task whose cancel the ledger has lost goes on',
    file: 'core/task/restore/compare.ts',
    cut: ['!lost.some(({ isStopped }) => isStopped)', 'true'],
    test: ['test/losses/wakes.test.ts', 'makes no call that was cancelled'],
  },
  'restore-retry': {
    without: 'a retry that the ledger has lost is reported as failed',
    file: 'core/task/restore/doubt.ts',
    cut: ['last && mayHaveBeenRetried(task, last)', 'false'],
    test: ['test/losses/retries.test.ts', 'may have been retried'],
  },
  'restore-set': {
    without: 'a lost cancel is forgotten if a set hears of it while it records a call',
    file: 'activities/context.ts',
    cut: ['!seen.told.includes(mark)', 'false'],
    test: ['test/losses/wakes.test.ts', 'stops a set for a lost cancel'],
  },
  'restore-beside': {
    without: 'a call that a restore lost is made again while another of its set is under way',
    file: 'core/task/sets/frontier.ts',
    cut: [' && !mayHaveGoneOut(task, step)', ''],
    test: ['test/losses/accepted.test.ts', 'is not repeated'],
  },
  'mark-signed': {
    without: "a stranger's signal can pass for a restore",
    file: 'core/task/restore/marks.ts',
    cut: ['writeMark(keyed, id, mark) === whole', 'true'],
    test: ['test/production/restore.test.ts', 'cannot be feigned'],
  },
};
