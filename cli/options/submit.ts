import { Option, type Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { TaskView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { levelSchema, type Level } from '../../core/policy/user.ts';
import { clientCommand, type About, type ClientOptions } from './command.ts';
import { readPlanFile } from './data-file.ts';
import { objectOption } from './patch.ts';

export interface SubmitOptions extends ClientOptions {
  goal?: string;
  recipe?: string;
  input?: string;
  id?: string;
  user?: string;
  session?: string;
  agent?: string;
  apply?: boolean;
  startAt?: string;
  confirmationLevel?: Level;
}

export const PLAN_FILE = 'a YAML or JSON plan, or - for standard input';

/** A command that makes a task from a plan file, a goal or a recipe. */
export function submitCommand(name: string, about: About): Command {
  return clientCommand(name, about)
    .argument('[file]', PLAN_FILE)
    .option('--goal <text>', "in place of a file: what the config's planner should plan")
    .option('--recipe <name>', 'in place of a file: a recipe of the config')
    .option('--input <json>', "the recipe's input, as one JSON object")
    .option('--id <id>', "the task's id, which makes a repeat harmless")
    .option('--user <user>', 'whom the task is for (default: you)')
    .option('--session <session>', 'the session that its limits count in')
    .option('--agent <agent>', "for a service: submit under this agent's manifest")
    .option('--start-at <time>', 'run no step before this ISO 8601 time')
    .addOption(new Option('--confirmation-level <level>', "instead of the user's own").choices(levelSchema.options));
}

/** Reads what the command line names, before any server is started for it. Gives the function that submits it. */
export async function readSubmission(
  path: string | undefined,
  options: SubmitOptions,
): Promise<(client: Client) => Promise<TaskView>> {
  const { id, user, session, agent, apply, goal, recipe } = options;
  if ([path, goal, recipe].filter((given) => given !== undefined).length !== 1) {
    refuse('bad_request', 'A task is made from one plan file, goal or recipe.', 'Give a file, --goal or --recipe.');
  }
  const input = options.input === undefined ? undefined : objectOption('--input', options.input);
  const terms = { start_at: options.startAt, confirmation_level: options.confirmationLevel };
  const submission = { id, user, session, agent, apply, ...terms, goal, recipe, input };
  if (path === undefined) return (client) => client.submit(submission);
  const file = await readPlanFile(path);
  return (client) => file.use((plan) => client.submit({ ...submission, plan }));
}
