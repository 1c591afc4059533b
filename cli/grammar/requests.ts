import { Argument, Option, type Command } from 'commander';
import { REQUEST_KINDS, REQUEST_STATUSES } from '../../core/values/names.ts';
import { act, clientCommand, delegateCommand, repeated, wholeNumber, type About } from './command.ts';
import { withTermOptions } from './grant-terms.ts';

function decisionCommand(name: string, about: About): Command {
  return delegateCommand(name, about)
    .argument('<request>', 'the id of a request, from belayer inbox')
    .option('--digest <digest>', 'refuse unless the request has this digest')
    .option('-f, --follow', 'then follow the task, and exit with its code');
}

function leavingCommand(name: string, about: About): Command {
  return decisionCommand(name, about)
    .option('--leave-out <keys>', 'items of a set that are not to run, with commas between', repeated)
    .option('--leave-out-unrunnable', 'leave out the items that are denied or cannot be previewed');
}

export const inbox: Command = clientCommand('inbox', {
  summary: 'List the requests that wait for a person, or read one',
  examples: ['inbox', 'inbox REQUEST'],
})
  .argument('[request]', 'the request to show in full')
  .option('--reveal', "show what the request's masks hide, which is audited")
  .addOption(new Option('--status <status>', 'which to list').choices(REQUEST_STATUSES).default('open'))
  .addOption(new Option('--kind <kind>', 'only those of this kind').choices(REQUEST_KINDS))
  .option('--task <task>', "only this task's")
  .option('--user <user>', "only this user's")
  .option(
    '--limit <count>',
    'at most this many: open ones the most urgent first, others the oldest',
    wholeNumber(1),
    50,
  )
  .action(act(() => import('../commands/inbox.ts'), 'inbox'));

export const approve: Command = withTermOptions(
  leavingCommand('approve', {
    summary: 'Say yes to a plan, a step or a set',
    more: 'In a terminal, a phrase or a code that is needed and not given is asked for. Leaving items out opens a new request, whose phrase is the one to give. It is approved only if nothing else has changed.',
    examples: [
      'approve REQUEST',
      "approve REQUEST --phrase '640.00 USD' --code 492817",
      'approve REQUEST --leave-out O-1007,O-1023',
      "approve REQUEST --always --up-to '20.00 USD' --expires-in 7d",
    ],
  })
    .option('--phrase <phrase>', 'what a tier-4 request asks you to type')
    .option('--code <code>', 'a one-time code, where you must authenticate again')
    .option('--always', 'also make a grant for such calls, with a scope and an expiry'),
).action(act(() => import('../commands/approve.ts'), 'approve'));

export const reject: Command = decisionCommand('reject', {
  summary: 'Say no to a plan, a step or a question',
  examples: ["reject REQUEST --reason 'Wrong order' --rollback"],
})
  .option('--reason <text>', 'why, for whoever asked')
  .option('--rollback', "also undo the steps that are done (default: the plan's on_stop)")
  .option('--no-rollback', 'keep them')
  .action(act(() => import('../commands/reject.ts'), 'reject'));

export const edit: Command = leavingCommand('edit', {
  summary: "Change a step's parameters before it is confirmed",
  more: 'The step is checked and tiered afresh, and gets a new request. Nothing is approved. If the dry run or policy refuses the edit, the request stays open.',
  examples: [
    'edit REQUEST cents=900',
    `edit REQUEST to='["sam@example.com"]' cc=null`,
    'edit REQUEST --leave-out O-1007',
  ],
})
  .argument('[changes...]', 'NAME=VALUE: text stays text, anything else is JSON, and null removes')
  .option('--patch <json>', 'a JSON merge patch')
  .option('--step <step>', 'which step of a batch')
  .action(act(() => import('../commands/edit.ts'), 'edit'));

export const answer: Command = decisionCommand('answer', {
  summary: 'Choose one of the options of a question, or fill in its form',
  more: 'In a terminal, a form with no --field and no --answer is asked for field by field.',
  examples: [
    "answer REQUEST 'Trattoria Roma'",
    'answer REQUEST --option 2',
    'answer REQUEST --field tag=L7 --field wiped=true',
  ],
})
  .argument('[choice]', "the option's label")
  .option('--option <number>', 'its number instead, from 1', wholeNumber(1))
  .option(
    '--field <name=value>',
    'a field of a form; repeat it for each field, and for each of several choices',
    repeated,
  )
  .addOption(new Option('--answer <json>', "a form's whole answer instead").conflicts('field'))
  .action(act(() => import('../commands/answer.ts'), 'answer'));

const RESOLUTIONS = ['retry', 'rollback', 'keep', 'applied', 'not_applied', 'fixed'] as const;

export const resolve: Command = decisionCommand('resolve', {
  summary: 'Settle a failure, an unknown outcome, a failed undo or a stuck task',
  more: 'After a failure, or for a task that is stuck: retry, rollback or keep. For an unknown outcome: applied or not_applied. After a failed undo: retry, fixed or keep.',
  examples: [
    'resolve REQUEST not_applied',
    `resolve REQUEST applied --result '{"id": "re_12"}'`,
    'resolve REQUEST applied --items O-1007,O-1023',
  ],
})
  .addArgument(new Argument('<action>', 'what happened, or what to do').choices(RESOLUTIONS))
  .option('--result <json>', 'with applied: what the call returned, for later steps and its undo')
  .option('--items <keys>', 'the items of a set that it is true of, with commas between', repeated)
  .addOption(new Option('--all-items', 'it is true of every item in the request').conflicts('items'))
  .action(act(() => import('../commands/resolve.ts'), 'resolve'));
