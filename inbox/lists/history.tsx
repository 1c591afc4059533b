import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hasRole } from '../../core/actor.ts';
import type { AuditRecord, AuditVerification } from '../../core/api/audit.ts';
import { count } from '../../core/values/prose.ts';
import { absolute } from '../../core/values/time.ts';
import { useAct } from '../act.ts';
import { useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { Filters } from '../parts/filters.tsx';
import { Failure, Notice } from '../parts/notice.tsx';
import { Empty, Loaded, Page, usePaging } from '../parts/page.tsx';
import { taskLink, type Query } from '../route.ts';
import { client, useSession } from '../session.ts';
import { sentence } from '../words.ts';
import { exportHistory } from './export.ts';

const FIELDS = [
  { name: 'since', label: 'Since (UTC)', type: 'date' as const },
  { name: 'task', label: 'Task' },
  { name: 'user', label: 'User' },
  { name: 'tool', label: 'Tool' },
];

const words = (code: string | null): string => sentence(code?.replaceAll(/[._]/g, ' ') ?? '');

function Row({ record }: { record: AuditRecord }): VNode {
  const { task_id: task, on_behalf_of: user } = record;
  return (
    <tr>
      <td class="muted nowrap">{absolute(record.timestamp).replace('T', ' ').replace('Z', '')}</td>
      <td>
        <strong>{words(record.event)}</strong> {words(record.action ?? record.execution_result).toLowerCase()}
        {record.error_message && <small>{record.error_message}</small>}
        {record.flags.length > 0 && <small>Flags: {record.flags.join(', ')}</small>}
      </td>
      <td>
        {task === null ? record.subject : <a href={taskLink(task)}>{task}</a>}{' '}
        {record.tool_name && <code>{record.tool_name}</code>}
      </td>
      <td>
        {record.actor}
        {!record.actor_verified && ' (unverified)'}
        {user && ` for ${user}`} <span class="muted">via {record.via}</span>
      </td>
    </tr>
  );
}

function Verification({ found }: { found: AuditVerification }): VNode {
  const size = `${count(found.records, 'record')} in ${count(found.chains, 'chain')} checked`;
  return (
    <div role="status">
      <Notice
        tone={found.intact ? 'good' : 'bad'}
        title={`The trail is ${found.intact ? 'intact' : 'broken'}: ${size}`}
      >
        {found.breaks.map(({ task, sequence, message }) => (
          <p>
            {task === null ? 'Policy' : `Task ${task}`}, record {sequence}: {message}
          </p>
        ))}
      </Notice>
    </div>
  );
}

export function HistoryPage({ query }: { query: Query }): VNode {
  const paging = usePaging();
  const act = useAct();
  const [found, setFound] = useState<AuditVerification>();
  const filter = { since: query.since, task: query.task, user: query.user, tool: query.tool };
  const loading = useLoad(
    () => paging.load((page) => client.audit({ ...filter, ...page, order: 'newest' })),
    [filter, paging.size],
  );
  const button = (label: string, work: () => Promise<unknown>): VNode => (
    <Button disabled={act.isBusy} onPress={() => act.run(work)}>
      {label}
    </Button>
  );
  return (
    <Page title="History" lead="Who did what, when and by which route, newest first. Records hold no content.">
      <Filters page="history" query={query} fields={FIELDS}>
        {button('Export CSV', () => exportHistory(filter, 'csv'))}
        {button('Export JSON Lines', () => exportHistory(filter, 'jsonl'))}
        {hasRole(useSession().principal, 'auditor', 'operator') &&
          button('Verify', () => client.verifyAudit({ task: filter.task }).then(setFound))}
      </Filters>
      <Failure refusal={act.failure} />
      {found && <Verification found={found} />}
      <Loaded from={loading}>
        {({ items, next }) =>
          items.length === 0 ? (
            <Empty title="No records">Every call, decision and undo is recorded here.</Empty>
          ) : (
            <>
              <table class="records">
                <thead>
                  <tr>
                    {['Time (UTC)', 'Event', 'About', 'By'].map((title) => (
                      <th scope="col">{title}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {items.map((record) => (
                    <Row key={record.hash} record={record} />
                  ))}
                </tbody>
              </table>
              {paging.more(next)}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
