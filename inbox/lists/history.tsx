import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { hasRole } from '../../core/actor.ts';
import type { AuditRecord, AuditVerification } from '../../core/api/audit.ts';
import type { AuditFilter } from '../../core/api/inputs.ts';
import { count } from '../../core/values/prose.ts';
import { absolute } from '../../core/values/time.ts';
import { describeActor, describeRecord, describeRoute, remarksOn } from '../../core/view/history.ts';
import { useAct } from '../act.ts';
import { useLoad } from '../load.ts';
import { Button } from '../parts/button.tsx';
import { besideFilters, Filters, type Apply, type FilterField } from '../parts/filters.tsx';
import { Failure, Notice } from '../parts/notice.tsx';
import { Empty, Loaded, Page, usePaging } from '../parts/page.tsx';
import { taskLink, type Query } from '../route.ts';
import { client, useSession } from '../session.ts';
import { chosenId } from './entry.tsx';
import { exportHistory } from './export.ts';

const FIELDS: FilterField[] = [
  { name: 'actor', label: 'By' },
  { name: 'user', label: "Task's owner" },
  { name: 'task', label: 'Task' },
  { name: 'tool', label: 'Tool' },
  { name: 'since', label: 'Since (UTC)', type: 'date' },
  { name: 'until', label: 'Until (UTC)', type: 'date' },
];

const filterOf = (query: Query): AuditFilter => Object.fromEntries(FIELDS.map(({ name }) => [name, query[name]]));

function Row({ record }: { record: AuditRecord }): VNode {
  const { task_id: task, user_id: user } = record;
  return (
    <tr>
      <td class="muted nowrap">{absolute(record.timestamp).replace('T', ' ').replace('Z', '')}</td>
      <td>
        <strong>{describeRecord(record)}</strong>
        {remarksOn(record).map((remark) => (
          <small>{remark}</small>
        ))}
      </td>
      <td>
        {task !== null && (
          <a href={taskLink(task)} data-row={record.hash}>
            {chosenId(task) ?? `A task for ${user}`}
          </a>
        )}{' '}
        {record.tool_name && <code>{record.tool_name}</code>}
      </td>
      <td>
        {describeActor(record)} <span class="muted">{describeRoute(record)}</span>
      </td>
    </tr>
  );
}

interface Verified {
  filter: AuditFilter;
  found: AuditVerification;
}

/** A chain can only be checked whole, so of the filters only the task narrows it. */
function Verification({ filter: { task, ...others }, found }: Verified): VNode {
  const size = `${count(found.records, 'record')} in ${count(found.chains, 'chain')} checked`;
  return (
    <div role="status">
      <Notice
        tone={found.intact ? 'good' : 'bad'}
        title={`The trail is ${found.intact ? 'intact' : 'broken'}: ${size}`}
      >
        <p>
          This covers{' '}
          {task ? `every record of the task ${task}, and no other` : 'every task, and every change to policy'}.
          {Object.values(others).some(Boolean) && ' Of the filters, only Task narrows it.'}
        </p>
        {found.breaks.map(({ task: broken, sequence, message }) => (
          <p>
            {broken === null ? 'Policy' : `Task ${broken}`}, record {sequence}: {message}
          </p>
        ))}
      </Notice>
    </div>
  );
}

export function HistoryPage({ query }: { query: Query }): VNode {
  const paging = usePaging();
  const act = useAct();
  const [askedFor, setAskedFor] = useState<string>();
  const [verified, setVerified] = useState<Verified>();
  const filter = filterOf(query);
  const key = JSON.stringify(filter);
  const loading = useLoad(
    () => paging.load((page) => client.audit({ ...filter, ...page, order: 'newest' })),
    [filter, paging.size],
  );
  // The answer to a button belongs to the filter that it was pressed for, and is dropped once that has been left.
  useEffect(() => () => setAskedFor((asked) => (asked === key ? undefined : asked)), [key]);
  const verify = async (typed: AuditFilter): Promise<void> =>
    setVerified({ filter: typed, found: await client.verifyAudit({ task: typed.task }) });
  const mayVerify = hasRole(useSession().principal, 'auditor', 'operator');
  const button = (apply: Apply, label: string, work: (typed: AuditFilter) => Promise<void>): VNode => {
    const press = (): void => {
      const typed = apply();
      if (!typed) return;
      setAskedFor(JSON.stringify(filterOf(typed)));
      setVerified(undefined);
      act.run(() => work(filterOf(typed)));
    };
    return (
      <Button disabled={act.isBusy} onPress={press}>
        {label}
      </Button>
    );
  };
  const actions = (apply: Apply): VNode => (
    <>
      {button(apply, 'Export CSV', (typed) => exportHistory(typed, 'csv'))}
      {button(apply, 'Export JSON Lines', (typed) => exportHistory(typed, 'jsonl'))}
      {mayVerify && button(apply, 'Verify', verify)}
    </>
  );
  return (
    <Page title="History" lead="Who did what, when and by which route, newest first. Records hold no content.">
      <Filters
        page="history"
        query={query}
        fields={FIELDS}
        failure={loading.failure}
        onRepeat={loading.reload}
        actions={actions}
      />
      {askedFor === key && !loading.failure?.problems && <Failure refusal={act.failure} />}
      {askedFor === key && verified && <Verification {...verified} />}
      <Loaded from={besideFilters(loading, FIELDS)}>
        {({ items, next }) =>
          items.length === 0 ? (
            <Empty title={Object.values(filter).some(Boolean) ? 'No records fit these filters' : 'No records'}>
              Every call, decision and undo is recorded here.
            </Empty>
          ) : (
            <>
              <table class="records">
                <thead>
                  <tr>
                    {['Time (UTC)', 'What happened', 'Task and tool', 'By'].map((title) => (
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
