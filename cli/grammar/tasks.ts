import { Option, type Command } from 'commander';
import { ITEM_STATUSES, TASK_STATUSES } from '../../core/values/names.ts';
import { act, clientCommand, delegateCommand, wholeNumber } from './command.ts';

export const tasks: Command = clientCommand('tasks', {
  summary: 'List or find tasks, newest first',
  examples: ['tasks', 'tasks --status needs_attention', 'tasks -q "refund O-4711" --since 2026-01-01'],
})
  .option(
    '-q, --search <words>',
    'only those with all these whole words in their description, summaries or short parameters',
  )
  .addOption(new Option('--status <status>', 'only those with this status').choices(TASK_STATUSES))
  .option('--user <user>', "only this user's")
  .option('--session <session>', "only this session's")
  .option('--tool <tool>', 'only those with a step that uses this tool')
  .option('--since <time>', 'created from this ISO 8601 date or time')
  .option('--until <time>', 'created up to this time, or to the end of this date in UTC')
  .option('--limit <count>', 'at most this many', wholeNumber(1), 20)
  .action(act(() => import('../commands/tasks.ts'), 'tasks'));

export const status: Command = clientCommand('status', {
  summary: 'Show a task: its steps, what it waits for, its report',
  more: "The exit code is the task's: 0 completed, 3 not ended, 4 stopped, 5 failed, 6 needs attention, 7 a plan with a set completed only in part.",
  examples: ['status refund-1042', 'status refund-1042 --follow'],
})
  .argument('<task>', "the task's id")
  .option('-f, --follow', 'follow it to its end, asking at each gate in a terminal')
  .option('--plan', 'also show its plan in full')
  .action(act(() => import('../commands/status.ts'), 'status'));

export const items: Command = clientCommand('items', {
  summary: "List a set's items, or read one",
  more: "A request's items are as they were when it opened, and a task's as they are now.",
  examples: ['items REQUEST', 'items REQUEST --key O-1007', 'items inc-7 refunds --status failed --format csv'],
})
  .argument('<id>', 'the id of a request or of a task')
  .argument('[step]', "the task's set, if it has several")
  .addOption(new Option('--status <status>', 'only those with this status').choices(ITEM_STATUSES))
  .option('--key <key>', 'show this item, with the exact content of its calls')
  .option('--limit <count>', 'at most this many (default: 50, and all in an export)', wholeNumber(1))
  .option('--cursor <cursor>', 'go on from an earlier page')
  .addOption(new Option('--format <format>', 'export them').choices(['csv']))
  .action(act(() => import('../commands/items.ts'), 'items'));

export const event: Command = delegateCommand('event', {
  summary: 'Tell a task that something it waits for has happened',
  more: "For the task's user, its submitter or an operator. An event that comes early is kept until its step waits for it.",
  examples: ['event leaver-7 laptop-back', `event leaver-7 laptop-back --payload '{"tag": "L7"}'`],
})
  .argument('<task>', "the task's id")
  .argument('<name>', "the event's name, as the plan has it")
  .option('--payload <json>', "the event's data, for later steps")
  .option('--id <id>', 'makes a repeat harmless where the plan waits for this name more than once')
  .action(act(() => import('../commands/event.ts'), 'event'));

export const cancel: Command = delegateCommand('cancel', {
  summary: 'Stop a task before its next effect',
  more: 'It also stops undos that a person asked for and that have not begun. Exits 4 if it came too late for a call that was already under way or, with --step, for that step.',
  examples: ['cancel refund-1042', 'cancel refund-1042 --step mail', 'cancel refund-1042 --rollback'],
})
  .argument('<task>', "the task's id")
  .option('--step <step>', 'the step that you mean to stop, which the answer is then about')
  .option('--rollback', "also undo the steps that are done (default: the plan's on_stop)")
  .option('--no-rollback', 'keep them, and stop a rollback that a person asked for')
  .action(act(() => import('../commands/cancel.ts'), 'cancel'));

export const release: Command = delegateCommand('release', {
  summary: "End a step's cancel window now",
  more: 'A cooling-off period cannot be shortened.',
  examples: ['release refund-1042 mail'],
})
  .argument('<task>', "the task's id")
  .argument('[step]', 'the staged step: named, so that a repeat cannot release the next one')
  .action(act(() => import('../commands/release.ts'), 'release'));

export const undo: Command = delegateCommand('undo', {
  summary: 'Take back steps of a task that has ended',
  more: 'Newest first. Exits 0 once they are undone, and 6 if an undo needs attention.',
  examples: ['undo dinner-7', 'undo dinner-7 booking'],
})
  .argument('<task>', "the task's id")
  .argument('[steps...]', 'which steps (default: all that can be undone)')
  .action(act(() => import('../commands/undo.ts'), 'undo'));
