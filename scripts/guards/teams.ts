import type { Guard } from './guard.ts';

/** What ties a task to a team's own workflows and activities. */
export const TEAMS: Record<string, Required<Guard>> = {
  'parent-gone': {
    without: "a call goes out although the task's parent workflow has gone",
    file: 'activities/due.ts',
    cut: ["standing === 'unwanted' && sync(context)", 'false'],
    test: ['test/team/parent.test.ts', 'an approved call waits'],
  },
  'parent-unheard': {
    without: 'a call goes out although Temporal has not said whether its parent wants it',
    file: 'activities/due.ts',
    cut: ["if (standing === 'unheard')", 'if (false)'],
    test: ['test/team/parent.test.ts', 'an approved call waits'],
  },
  'parent-cancelling': {
    without: 'a call goes out while its parent has yet to act on a cancel',
    file: 'activities/due.ts',
    cut: ["if (standing === 'cancelling')", 'if (false)'],
    test: ['test/team/run-task.test.ts', 'has yet to see holds an approved call'],
  },
  'parent-set': {
    without: 'a set goes on after its parent has gone',
    file: 'activities/wakes.ts',
    cut: ['heedParent(handed.task)', "Promise.resolve('awaited')"],
    test: ['test/team/run-task.test.ts', 'stops a set in mid-run'],
  },
  'parent-set-cancelling': {
    without: 'a set goes on while its parent has yet to act on a cancel',
    file: 'activities/wakes.ts',
    cut: ["standing !== 'cancelling' && ", ''],
    test: ['test/team/run-task.test.ts', 'holds a set that is already running'],
  },
  'parent-owner': {
    without: 'another workflow can join a task, and read its results',
    file: 'core/task/intake/assign.ts',
    cut: ['parent?.workflow, ', ''],
    test: ['test/team/run-task.test.ts', 'is the only one that can read the results'],
  },
  'activity-once': {
    without: "Temporal retries a team's activity by itself",
    file: 'plugins/tools/temporal/execution.ts',
    cut: ['maximumAttempts: 1', 'maximumAttempts: 2'],
    test: ['test/team/activity-tool.test.ts', 'is unknown after any other failure'],
  },
  'activity-unknown': {
    without: 'an activity that threw or timed out counts as failed',
    file: 'plugins/tools/temporal/execution.ts',
    cut: ["{ outcome: 'unknown', message: `The activity", "{ outcome: 'failed', message: `The activity"],
    test: ['test/team/activity-tool.test.ts', 'is unknown at its time limit'],
  },
  'activity-gone': {
    without: 'an activity whose record is gone counts as failed',
    file: 'plugins/tools/temporal/execution.ts',
    cut: ["{ outcome: 'unknown', message }", "{ outcome: 'failed', message }"],
    test: ['test/team/activity-tool.test.ts', 'once its record is gone'],
  },
};
