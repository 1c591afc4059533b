import { clientFor } from '../connect/connection.ts';
import { act, clientCommand, command, withList, type ClientOptions } from '../options/command.ts';
import { show, showList } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks } from '../render/layout.ts';
import { breakerLines } from '../render/policy.ts';

const list = command('list', { summary: 'Show each breaker and its counts', examples: ['breakers list'] }).action(
  act(async (options: ClientOptions) => {
    const page = await (await clientFor(options)).breakers();
    showList(options, page, 'No breakers.', (items) =>
      blocks(...items.map((breaker) => breakerLines(breaker, hintFor(options)))),
    );
  }),
);

const switches = (
  [
    ['trip', 'tripBreaker', "Halt a breaker's tools in every task"],
    ['reset', 'resetBreaker', 'Let the steps that a breaker halted go on'],
  ] as const
).map(([name, method, summary]) =>
  command(name, { summary, more: 'Needs the role operator.', examples: [`breakers ${name} refund-spike`] })
    .argument('<breaker>', "the breaker's id")
    .action(
      act(async (options: ClientOptions, id: string) => {
        const breaker = await (await clientFor(options))[method](id);
        show(options, breaker, () => breakerLines(breaker, hintFor(options)));
      }),
    ),
);

export const breakers = withList(
  clientCommand('breakers', {
    summary: 'List, trip and reset breakers',
    examples: ['breakers', 'breakers reset refund-spike'],
  }),
  list,
  ...switches,
);
