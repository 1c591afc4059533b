// An agent with mail, payments, files and the web, on a real ledger. A service submits each of its calls.
import { z } from 'zod';
import type { Actor } from '../../core/actor.ts';
import { defineTool, NotApplied, type Config, type Facts, type Json, type JsonObject, type Tool } from '../../index.ts';
import { showTask } from '../../ledger/tasks/show.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import type { TestLocation } from '../ledger/ledgers.ts';
import { usd } from '../policy/pure.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { NO_WINDOWS } from '../support/principals.ts';

export const CHAT: Actor = { id: 'chat', kind: 'service', roles: [], via: 'http', verified: true };

const input = z.looseObject({
  to: z.string().optional(),
  cents: z.int().optional(),
  path: z.string().optional(),
  id: z.string().optional(),
});

const facts = ({ to, cents, path, id }: z.output<typeof input>): Facts => ({
  ...(to && { recipients: [to] }),
  ...(cents && { amount: usd(cents) }),
  ...(path && { paths: [path] }),
  ...(id && { subject: id }),
});

export async function assistant(
  place: TestLocation,
  { policy, ...more }: Omit<Config, 'policy'> & { policy?: object } = {},
) {
  const made: string[] = [];
  let answer: Json | Error = null;
  const tool = (name: string, effect: Tool['effect'], rest: Partial<Tool> = {}) =>
    defineTool({
      name,
      effect,
      description: `The tool ${name}`,
      input,
      facts,
      apply() {
        made.push(name);
        if (answer instanceof Error) throw new NotApplied(answer.message);
        return answer;
      },
      ...(effect === 'write' && { undo: () => null }),
      ...rest,
    } as Tool);
  const tasks = await manyTasks(place, {
    tools: [
      tool('inbox', 'read', { untrusted: true, sensitive: ['code'] }),
      tool('account', 'read'),
      tool('fetch', 'read', { untrusted: true }),
      tool('api', 'read', { untrusted: true, hosts: ['*.shop.example'] }),
      tool('post', 'irreversible', { hosts: ['*.shop.example'] }),
      tool('send', 'irreversible', { sensitive: ['private'] }),
      tool('change', 'write'),
    ],
    policy: { ...NO_WINDOWS, agents: { bot: { autonomy: 'write' } }, ...policy },
    users: { uma: { contacts: ['sam@example.com'] } },
    ...more,
  });
  const view = async (id: string) => showTask(tasks.ledger, (await readTask(tasks.ledger, id)) as never);
  let count = 0;

  /** Gives the task as it stands once it waits or has ended. */
  async function plan(steps: object[], terms: object = {}, by: Actor = CHAT) {
    const id = `task-${(count += 1)}`;
    await tasks.begin(id, { steps } as never, { user: 'uma', agent: 'bot', session: 'one', ...terms }, by);
    return view(id);
  }
  const call = (name: string, parameters: JsonObject, terms?: object, by?: Actor) =>
    plan([{ tool: name, parameters }], terms, by);

  return {
    ...tasks,
    made,
    view,
    plan,
    call,
    /** Has a read give this output, and every later call too. */
    read(output: Json | Error, name = 'inbox', parameters: JsonObject = {}, terms?: object) {
      answer = output;
      return call(name, parameters, terms);
    },
    /** Such as `reject untrusted_source`, `review` or, if nobody is asked, `ran`. */
    async fate(name: string, parameters: JsonObject, terms?: object) {
      answer = null;
      const before = made.length;
      const { id, request } = await call(name, parameters, terms);
      if (!request) return made.length > before ? 'ran' : 'did not run';
      await tasks.answer(id, { action: 'reject' });
      return [request.recommended, ...request.flags.map(({ code }) => code), ...made.slice(before)].join(' ');
    },
  };
}
