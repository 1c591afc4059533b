import { Option } from 'commander';
import { auditRecordSchema, type AuditRecord } from '../../core/audit/schema.ts';
import type { Page } from '../../core/view/schema.ts';
import { act, clientCommand, wholeNumber, type ClientOptions } from '../command.ts';
import { clientFor } from '../connection.ts';
import { jsonLine, showList, write } from '../output.ts';
import { collect, pagesOf } from '../pages.ts';
import { csvRow } from '../render/csv.ts';
import { auditLines } from '../render/lists.ts';

const FORMATS = ['jsonl', 'csv'] as const;
const COLUMNS = auditRecordSchema.keyof().options;

interface Options extends ClientOptions {
  task?: string;
  user?: string;
  session?: string;
  tool?: string;
  since?: string;
  onBehalfOf?: string;
  limit?: number;
  format?: (typeof FORMATS)[number];
}

/** A page at a time, so that a long history never sits in memory. */
async function exportPages(pages: AsyncIterable<Page<AuditRecord>>, format: Options['format']): Promise<void> {
  const row = format === 'csv' ? (record: AuditRecord) => csvRow(COLUMNS.map((column) => record[column])) : jsonLine;
  let head = format === 'csv' ? csvRow(COLUMNS) : '';
  for await (const { items } of pages) {
    if (!(await write(head + items.map(row).join('')))) return;
    head = '';
  }
}

export const audit = clientCommand('audit', {
  summary: 'Read or export the audit trail, oldest first',
  more: 'Without the role auditor or operator, you see your own history.',
  examples: ['audit --task refund-1042', 'audit --since 2026-01-01 --format csv > audit.csv'],
})
  .option('--task <task>', "only this task's records")
  .option('--user <user>', "only this user's")
  .option('--session <session>', "only this session's")
  .option('--tool <tool>', "only this tool's")
  .option('--since <time>', 'from this ISO 8601 date or time')
  .option('--on-behalf-of <user>', 'for a delegate: the user whose history it reads')
  .option('--limit <count>', 'at most this many (default: all)', wholeNumber(1))
  .addOption(new Option('--format <format>', 'export every field').choices(FORMATS))
  .action(
    act(async (options: Options) => {
      const { task, user, session, tool, since, onBehalfOf, limit, format } = options;
      const client = await clientFor(options);
      const filter = { task, user, session, tool, since, on_behalf_of: onBehalfOf };
      const fetch = (paging: object): Promise<Page<AuditRecord>> => client.audit({ ...filter, ...paging });
      if (format === undefined) showList(options, await collect(fetch, limit), 'No records.', auditLines);
      else await exportPages(pagesOf(fetch, limit), format);
    }),
  );
