import { Option, type Command } from 'commander';
import { act, clientCommand, command, wholeNumber } from './command.ts';

export const mcp: Command = clientCommand('mcp', {
  summary: 'Offer the tools to an agent, over MCP on standard input and output',
  more: 'Each call is guarded, and the agent has no way to approve. If no dev is running, one runs inside this command.',
  examples: ['mcp --url https://belayer.example.com --token "$BOT_TOKEN"', 'mcp --config belayer.config.ts'],
})
  .option('--user <user>', 'for a service: whom the calls are for')
  .option('--agent <agent>', "for a service: call under this agent's manifest")
  .option('--wait <duration>', 'how long a call waits before it answers pending', '25s')
  .addOption(
    new Option('--names <style>', 'how tools are listed: orders_refund, or orders.refund')
      .choices(['plain', 'dotted'])
      .default('plain'),
  )
  .action(act(() => import('../commands/mcp.ts'), 'mcp'));

export const score: Command = command('score', {
  summary: "Score the config's planner on a set of goals",
  more: 'Only the planner runs. With no file, it gets built-in goals about a made-up shop; with one, your goals and your tools. Exits 5 if any plan is wrong.',
  examples: ['score', 'score goals.yaml --runs 5'],
})
  .argument('[file]', 'YAML or JSON: a list "goals" of { goal, calls: [{ tool, parameters }] }')
  .option('--runs <count>', 'how many times each goal is put', wholeNumber(1, 100), 1)
  .action(act(() => import('../commands/score/index.ts'), 'score'));
