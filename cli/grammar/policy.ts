import { Option, type Command } from 'commander';
import { LEVELS } from '../../core/values/names.ts';
import { act, clientCommand, command, delegateCommand, repeated, wholeNumber, withList } from './command.ts';
import { withTermOptions } from './grant-terms.ts';

export const tools: Command = clientCommand('tools', {
  summary: 'List the tools that a plan can call',
  examples: ['tools', 'tools email.send'],
})
  .argument('[tool]', 'one tool, with its schemas')
  .action(act(() => import('../commands/tools.ts'), 'tools'));

const explainPolicy = command('explain', {
  summary: 'Show the verdict on one call, and the rules behind it',
  more: "Only the tool's preview runs.",
  examples: ['policy explain orders.refund order=O1 cents=48000 --agent support-bot'],
})
  .argument('<tool>', "the tool's name")
  .argument('[values...]', 'NAME=VALUE: text where the tool takes text, and otherwise JSON')
  .option('--parameters <json>', 'the parameters as one JSON object')
  .option('--user <user>', 'whom the call is for')
  .option('--agent <agent>', 'the agent that makes it')
  .addOption(new Option('--confirmation-level <level>', "instead of the user's own").choices(LEVELS))
  .option('--flag <code>', 'suppose a flag, such as repeat; may be repeated', repeated)
  .action(act(() => import('../commands/policy/index.ts'), 'explainPolicy'));

const testPolicy = command('test', {
  summary: 'Check a file of calls against the verdicts that they should get',
  more: 'Each entry of its list "tests" has a name, a call { tool, parameters, user, agent } and expect { outcome, tier, rules, flags }. Exits 5 if any differs.',
  examples: ['policy test policy.test.yaml'],
})
  .argument('<file>', 'YAML or JSON, or - for standard input')
  .action(act(() => import('../commands/policy/index.ts'), 'testPolicy'));

export const policy: Command = command('policy', {
  summary: "Try the config's policy, offline",
  examples: [
    'policy explain email.send to=\'["sam@example.com"]\' subject=Hi body=Hello',
    'policy test policy.test.yaml',
  ],
})
  .addCommand(explainPolicy)
  .addCommand(testPolicy);

const listGrants = command('list', {
  summary: 'List grants, newest first',
  examples: ['grants list --tool orders.refund'],
})
  .option('--user <user>', "only this user's")
  .option('--tool <tool>', "only this tool's")
  .option('--limit <count>', 'at most this many', wholeNumber(1), 50)
  .action(act(() => import('../commands/grants.ts'), 'listGrants'));

const addGrant = withTermOptions(
  command('add', {
    summary: 'Allow some calls of a tool without asking',
    more: 'It needs a scope and an expiry, and stands in only for a tier-3 confirmation of a call with no flag. With --host it also covers reads at that host, whatever data their links carry.',
    examples: ["grants add orders.refund --up-to '20.00 USD' --expires-in 7d --max-uses 10"],
  })
    .argument('<tool>', "the tool's name")
    .option('--user <user>', 'whose calls it covers (default: you)')
    .option('--id <id>', 'an id for the grant, which makes a repeat harmless at any time'),
).action(act(() => import('../commands/grants.ts'), 'addGrant'));

const revokeGrant = command('revoke', { summary: 'End a grant now', examples: ['grants revoke GRANT'] })
  .argument('<grant>', "the grant's id")
  .action(act(() => import('../commands/grants.ts'), 'revokeGrant'));

export const grants: Command = withList(
  delegateCommand('grants', {
    summary: 'List, add and revoke standing approvals',
    examples: ['grants', "grants add orders.refund --up-to '20.00 USD' --expires-in 7d"],
  }),
  listGrants,
  addGrant,
  revokeGrant,
);

export const limits: Command = clientCommand('limits', {
  summary: 'Show each limit, how much of it is used, and who has used most',
  examples: ['limits', 'limits --user ann --session chat-7'],
})
  .option('--user <user>', 'whose use to show (default: yours)')
  .option('--session <session>', 'for limits per session')
  .option('--task <task>', 'for limits per task')
  .option('--agent <agent>', 'for limits per agent')
  .action(act(() => import('../commands/limits.ts'), 'limits'));

const listBreakers = command('list', {
  summary: 'Show each breaker and its counts',
  examples: ['breakers list'],
}).action(act(() => import('../commands/breakers.ts'), 'listBreakers'));

function breakerSwitch(name: 'trip' | 'reset', summary: string): Command {
  return command(name, { summary, more: 'Needs the role operator.', examples: [`breakers ${name} refund-spike`] })
    .argument('<breaker>', "the breaker's id")
    .action(act(() => import('../commands/breakers.ts'), `${name}Breaker`));
}

export const breakers: Command = withList(
  clientCommand('breakers', {
    summary: 'List, trip and reset breakers',
    examples: ['breakers', 'breakers reset refund-spike'],
  }),
  listBreakers,
  breakerSwitch('trip', "Halt a breaker's tools in every task"),
  breakerSwitch('reset', 'Let the steps that a breaker halted go on'),
);

const listAgents = command('list', {
  summary: 'Show what each agent may do, and what it asks for',
  examples: ['agents list'],
}).action(act(() => import('../commands/agents.ts'), 'listAgents'));

const acceptAgent = command('accept', {
  summary: 'Let a manifest that widens take effect',
  more: 'Needs the role operator.',
  examples: ['agents accept support-bot'],
})
  .argument('<agent>', "the agent's id")
  .option('--digest <digest>', 'refuse unless it is still the manifest that agents list showed')
  .action(act(() => import('../commands/agents.ts'), 'acceptAgent'));

export const agents: Command = withList(
  clientCommand('agents', {
    summary: 'List agents, and accept a wider manifest',
    examples: ['agents', 'agents accept support-bot'],
  }),
  listAgents,
  acceptAgent,
);
