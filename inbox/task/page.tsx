import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { collect } from '../../core/api/pages.ts';
import type { RequestSummary } from '../../core/api/summaries.ts';
import type { Report, TaskView } from '../../core/api/views.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeFates, REPORT_GROUPS, REQUEST_TITLES } from '../../core/view/words.ts';
import { oneTask, useLoad } from '../load.ts';
import { TaskBadge } from '../parts/badge.tsx';
import { Instruction } from '../parts/content.tsx';
import { Facts } from '../parts/facts.tsx';
import { Notice } from '../parts/notice.tsx';
import { Back, Loaded, useTitle } from '../parts/page.tsx';
import { Moment } from '../parts/time.tsx';
import { pageLink, requestLink, taskLink } from '../route.ts';
import { client, useSession } from '../session.ts';
import { owners, sentence, titleOf } from '../words.ts';
import { CancelWindow } from './cancel-window.tsx';
import { Decisions } from './decisions.tsx';
import { Erased } from './erased.tsx';
import { Halted, HeldUp } from './held-up.tsx';
import { FEW_STEPS, hasOverview, Overview } from './overview.tsx';
import { SendEvent } from './send-event.tsx';
import { Stop } from './stop.tsx';
import { Timeline } from './timeline.tsx';
import { Undo } from './undo.tsx';
import { watcherOf, type TaskProps, type Watched } from './watch.ts';

/** The overview has the failures, and the plan has every step. */
const MOST_LISTED = 5;

function TaskReport({ task, report }: { task: TaskView; report: Report }): VNode {
  const summaries = new Map(task.plan.steps.map(({ id, summary }) => [id, visibleLine(summary)]));
  const lines = (ids: string[]): string[] => {
    const most = ids.length > FEW_STEPS ? MOST_LISTED : ids.length;
    const more = ids.length > most ? [`and ${ids.length - most} more`] : [];
    return [...ids.slice(0, most).map((id) => summaries.get(id) || id), ...more];
  };
  return (
    <section class="card stack" aria-label="Report">
      <h2>Report</h2>
      {report.partial && !report.all_undone ? (
        <Notice tone="warn" title="Not everything was done">
          <p class="text">{report.message}</p>
        </Notice>
      ) : (
        <p class="text">{report.message}</p>
      )}
      <Facts facts={REPORT_GROUPS.map(([key, label]) => [label, lines(report[key])])} />
    </section>
  );
}

function About({ task }: { task: TaskView }): VNode {
  const { temporal_ui: temporal } = useSession();
  const { id, plan } = task;
  const fates = describeFates(
    plan,
    plan.steps.some((step) => step.keep),
  );
  return (
    <section class="about" aria-label="About this task">
      <Facts
        look="above"
        facts={[
          ['Task', <code>{id}</code>],
          ['Agent', task.agent],
          [
            'Session',
            task.session !== id && <a href={pageLink('tasks', { session: task.session })}>Its other tasks</a>,
          ],
          ['Follows', task.follows && <a href={taskLink(task.follows)}>The task that set it up</a>],
          ['Locks', plan.locks?.map((name) => visibleLine(name))],
          ['Estimated cost', plan.estimated_cost],
          ['If a step fails', !task.report && sentence(fates.onFailure)],
          ['If it is stopped', !task.report && sentence(fates.onStop)],
          ['Created', <Moment time={task.created_at} />],
          ['Starts', task.start_at && <Moment time={task.start_at} />],
          ['Ended', task.ended_at && <Moment time={task.ended_at} />],
          [
            'Records',
            [
              <a href={pageLink('history', { task: id })}>Its history</a>,
              temporal && (
                <a href={`${temporal}/${encodeURIComponent(id)}`} target="_blank" rel="noreferrer">
                  Open in the Temporal UI
                </a>
              ),
            ],
          ],
        ]}
      />
    </section>
  );
}

function Task({ requests, ...props }: TaskProps & { requests: RequestSummary[] }): VNode {
  const { task } = props;
  const { request, report } = task;
  const isLed = hasOverview(task);
  // The short windows of steps that need no yes come and go every few seconds. The overview counts those down.
  const isPassing = isLed && task.plan.steps.some(({ status, tier }) => status === 'staged' && tier < 3);
  return (
    <article class="page">
      <header>
        <Back to="#/tasks">Tasks</Back>
        <div class="row">
          <span role="status">
            <TaskBadge task={{ ...report, status: task.status }} />
          </span>
          <span class="muted">Task for {owners(task)}</span>
        </div>
        <h1>{visibleLine(titleOf(task))}</h1>
      </header>
      <div class="columns">
        <div class="stack">
          {isLed && <Overview {...props} />}
          {!isPassing && <CancelWindow {...props} canRelease />}
          <Halted task={task} />
          <HeldUp task={task} />
          <SendEvent {...props} />
          {task.instruction !== null && task.instruction !== titleOf(task) && (
            <Instruction label={`What ${task.user} asked for`} text={task.instruction} />
          )}
          {request && (
            <Notice
              tone={task.status === 'needs_attention' ? 'bad' : 'warn'}
              title={REQUEST_TITLES[request.kind]}
              icon="inbox"
            >
              <p>
                <a href={requestLink(request.id)}>{visibleLine(request.summary)}</a>
              </p>
            </Notice>
          )}
          {report && <TaskReport task={task} report={report} />}
          <Erased task={task} />
          <Timeline {...props} />
          <Decisions requests={requests} />
          <Undo {...props} />
          <Stop {...props} isHidden={isLed || task.status === 'staged'} />
        </div>
        <About task={task} />
      </div>
    </article>
  );
}

/** Its requests are listed again only when one may have been settled. */
function loaderOf(id: string): () => Promise<Watched & { requests: RequestSummary[] }> {
  const watch = watcherOf(id);
  let last: { basis: string; requests: RequestSummary[] } | undefined;
  return async () => {
    const watched = await watch();
    const { request, report, plan } = watched.task;
    const basis = JSON.stringify([request?.id, report?.reason, plan.steps.map(({ approval }) => approval?.request)]);
    if (last?.basis !== basis) {
      const { items } = await collect((paging) => client.requests({ task: id, view: 'summary', ...paging }));
      last = { basis, requests: items };
    }
    return { ...watched, requests: last.requests };
  };
}

export function TaskPage({ id }: { id: string }): VNode {
  useTitle(`Task ${id}`);
  const loading = useLoad(
    useMemo(() => loaderOf(id), [id]),
    id,
    oneTask(id),
  );
  return (
    <Loaded from={loading} title="This task cannot be shown">
      {(value) => <Task {...value} reload={loading.reload} />}
    </Loaded>
  );
}
