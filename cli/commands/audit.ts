import { auditRecordSchema, type AuditRecord } from '../../core/api/audit.ts';
import { collect, pagesOf } from '../../core/api/pages.ts';
import type { Page } from '../../core/api/views.ts';
import { csvRow } from '../../core/values/csv.ts';
import { count } from '../../core/values/prose.ts';
import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { EXIT } from '../process/exit.ts';
import { jsonLine, show, showList, write } from '../process/output.ts';
import { para, prose } from '../render/layout.ts';
import { auditLines } from '../render/lists.ts';
import { green, red } from '../render/paint.ts';

const COLUMNS = auditRecordSchema.keyof().options;

interface Options extends ClientOptions {
  task?: string;
  user?: string;
  session?: string;
  tool?: string;
  since?: string;
  until?: string;
  actor?: string;
  onBehalfOf?: string;
  limit?: number;
  format?: 'jsonl' | 'csv';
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

export async function verifyAudit(options: Options): Promise<number> {
  const found = await (await clientFor(options)).verifyAudit({ task: options.task });
  const size = `${count(found.records, 'record')} in ${count(found.chains, 'chain')}`;
  show(options, found, () => [
    ...found.breaks.map(({ task, sequence, message }) =>
      para(prose(`${task === null ? 'Policy' : `Task ${task}`}, record ${sequence}: ${message}`), `${red('✗')} `),
    ),
    para(`${found.intact ? green('The audit trail is intact:') : red('The audit trail is broken:')} ${size} checked.`),
  ]);
  return found.intact ? EXIT.done : EXIT.failed;
}

export async function audit(options: Options): Promise<void> {
  const { task, user, session, actor, tool, since, until, onBehalfOf, limit, format } = options;
  const client = await clientFor(options);
  const filter = { task, user, session, actor, tool, since, until, on_behalf_of: onBehalfOf };
  const fetch = (paging: object): Promise<Page<AuditRecord>> => client.audit({ ...filter, ...paging });
  if (format === undefined) showList(options, await collect(fetch, limit), 'No records.', auditLines);
  else await exportPages(pagesOf(fetch, limit), format);
}
