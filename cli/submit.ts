import { Option, type Command } from 'commander';
import type { Client } from '../client/client.ts';
import type { Plan } from '../core/plan/schema.ts';
import { levelSchema, type Level } from '../core/policy/user.ts';
import type { TaskView } from '../core/view/schema.ts';
import { clientCommand, type About, type ClientOptions } from './command.ts';
import type { DataFile } from './data-file.ts';

export interface SubmitOptions extends ClientOptions {
  id?: string;
  user?: string;
  session?: string;
  agent?: string;
  apply?: boolean;
  startAt?: string;
  confirmationLevel?: Level;
}

export const PLAN_FILE = 'a YAML or JSON plan, or - for standard input';

/** A command that makes a task from a plan file. */
export function submitCommand(name: string, about: About): Command {
  return clientCommand(name, about)
    .argument('<file>', PLAN_FILE)
    .option('--id <id>', "the task's id, which makes a repeat harmless")
    .option('--user <user>', 'whom the task is for (default: you)')
    .option('--session <session>', 'the session that its limits count in')
    .option('--agent <agent>', "for a service: submit under this agent's manifest")
    .option('--start-at <time>', 'run no step before this ISO 8601 time')
    .addOption(new Option('--confirmation-level <level>', "instead of the user's own").choices(levelSchema.options));
}

export function submit(client: Client, file: DataFile<Plan>, options: SubmitOptions): Promise<TaskView> {
  const { id, user, session, agent, apply } = options;
  const terms = { start_at: options.startAt, confirmation_level: options.confirmationLevel };
  return file.use((plan) => client.submit({ id, user, session, agent, apply, ...terms, plan }));
}
