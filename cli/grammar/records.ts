import { Option, type Command } from 'commander';
import { act, clientCommand, command, wholeNumber } from './command.ts';

export const gateHealth: Command = clientCommand('gate-health', {
  summary: 'Show how requests are decided, and warn of rubber-stamping',
  examples: ['gate-health --window 7d'],
})
  .option('--window <duration>', 'how far back to look', '30d')
  .action(act(() => import('../commands/gate-health.ts'), 'gateHealth'));

const verifyAudit = command('verify', {
  summary: 'Look for records that were changed or removed',
  more: 'Needs the role auditor or operator. Exits 5 if a chain is broken.',
  examples: ['audit verify', 'audit verify --task refund-1042'],
}).action(act(() => import('../commands/audit.ts'), 'verifyAudit'));

export const audit: Command = clientCommand('audit', {
  summary: 'Read, export or verify the audit trail, oldest first',
  more: 'You see the history of the tasks that you may see.',
  examples: [
    'audit --task refund-1042',
    'audit --actor ann --until 2026-01-31',
    'audit --since 2026-01-01 --format csv > audit.csv',
  ],
})
  .option('--task <task>', "only this task's records")
  .option('--user <user>', "only those of this user's tasks, whoever acted")
  .option('--actor <person>', 'only what this person did, or a delegate did on their behalf')
  .option('--session <session>', "only this session's")
  .option('--tool <tool>', "only this tool's")
  .option('--since <time>', 'from this ISO 8601 date or time')
  .option('--until <time>', 'up to this time, or to the end of this date in UTC')
  .option('--on-behalf-of <user>', 'for a delegate: the user whose history it reads')
  .option('--limit <count>', 'at most this many (default: all)', wholeNumber(1))
  .addOption(new Option('--format <format>', 'export every field').choices(['jsonl', 'csv']))
  .addCommand(verifyAudit)
  .action(act(() => import('../commands/audit.ts'), 'audit'));
