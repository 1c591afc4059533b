import { Option, type Command } from 'commander';
import { LEVELS } from '../../core/values/names.ts';
import { act, clientCommand, command, delegateCommand, type About } from './command.ts';

const PLAN_FILE = 'a YAML or JSON plan, or - for standard input';

/** A command that makes a task from a plan file, a goal or a recipe. */
function submitCommand(name: string, about: About): Command {
  return clientCommand(name, about)
    .argument('[file]', PLAN_FILE)
    .option('--goal <text>', "in place of a file: what the config's planner should plan")
    .option('--recipe <name>', 'in place of a file: a recipe of the config')
    .option('--input <json>', "the recipe's input, as one JSON object")
    .option('--id <id>', "the task's id, which makes a repeat harmless")
    .option('--user <user>', 'whom the task is for (default: you)')
    .option('--session <session>', 'the session that its limits count in')
    .option('--agent <agent>', "for a service: submit under this agent's manifest")
    .option('--instruction <text>', "the user's own words, whose values are not flagged (default: your --goal)")
    .option('--start-at <time>', 'run no step before this ISO 8601 time')
    .addOption(new Option('--confirmation-level <level>', "instead of the user's own").choices(LEVELS));
}

export const validate: Command = command('validate', {
  summary: 'Check a plan against the config, offline',
  more: 'Every problem is named with its line and column. No tool runs, and nothing is stored.',
  examples: ['validate plan.yaml'],
})
  .argument('<file>', PLAN_FILE)
  .action(act(() => import('../commands/validate.ts'), 'validate'));

export const plan: Command = submitCommand('plan', {
  summary: 'Build a plan and show what it would do',
  more: 'Only previews run. The task then waits for belayer apply.',
  examples: [
    'plan plan.yaml',
    'plan plan.yaml --id refund-1042 --json',
    `plan --recipe refund --input '{"order": "O1"}'`,
  ],
}).action(act(() => import('../commands/plan.ts'), 'plan'));

export const apply: Command = delegateCommand('apply', {
  summary: 'Start a plan that was shown, and follow it',
  more: "This approves the plan, and never a step's confirmation. A task that has started is only followed.",
  examples: ['apply refund-1042'],
})
  .argument('<task>', 'the id that belayer plan printed')
  .option('--wait', 'stay through long waits and, with no terminal, while others decide')
  .action(act(() => import('../commands/apply.ts'), 'apply'));

export const run: Command = submitCommand('run', {
  summary: 'Plan and apply, asking at each gate',
  more: 'If no dev is running, one runs inside this command. With no terminal nothing is decided: it exits 3 at the first request, or 6 if the task needs attention.',
  examples: ['run plan.yaml', 'run plan.yaml --apply --wait --json', 'run --goal "Refund order O1"'],
})
  .option('--apply', "skip the plan's review, but no step's confirmation")
  .option('--wait', 'stay through long waits and, with no terminal, while others decide')
  .action(act(() => import('../commands/run.ts'), 'run'));
