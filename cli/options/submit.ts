import type { Client } from '../../client/client.ts';
import type { TaskView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { Level } from '../../core/policy/user.ts';
import type { ClientOptions } from './command.ts';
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
  instruction?: string;
  apply?: boolean;
  startAt?: string;
  confirmationLevel?: Level;
}

/** Reads what the command line names, before any server is started for it. Gives the function that submits it. */
export async function readSubmission(
  path: string | undefined,
  options: SubmitOptions,
): Promise<(client: Client) => Promise<TaskView>> {
  const { id, user, session, agent, instruction, apply, goal, recipe } = options;
  if ([path, goal, recipe].filter((given) => given !== undefined).length !== 1) {
    refuse('bad_request', 'A task is made from one plan file, goal or recipe.', 'Give a file, --goal or --recipe.');
  }
  const input = options.input === undefined ? undefined : objectOption('--input', options.input);
  const terms = { start_at: options.startAt, confirmation_level: options.confirmationLevel };
  const submission = { id, user, session, agent, instruction, apply, ...terms, goal, recipe, input };
  if (path === undefined) return (client) => client.submit(submission);
  const file = await readPlanFile(path);
  return (client) => file.use((plan) => client.submit({ ...submission, plan }));
}
