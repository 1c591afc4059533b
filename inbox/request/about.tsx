import type { VNode } from 'preact';
import type { RequestView, TaskView } from '../../core/api/views.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeApprovers } from '../../core/view/words.ts';
import { Facts } from '../parts/facts.tsx';
import { localTime, Moment } from '../parts/time.tsx';
import { taskLink } from '../route.ts';
import { sentence } from '../words.ts';
import { headlineOf } from './subject.tsx';

const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z/;

export function About({ request, task }: { request: RequestView; task: TaskView }): VNode {
  const { kind, items, expires_at: expires } = request;
  const places = (kind === 'plan' ? [] : items).map(({ position, tool }) => (
    <>
      Step {position} of {request.total_steps}, <code>{tool}</code>
    </>
  ));
  return (
    <section class="about" aria-label="About this request">
      <Facts
        look="above"
        facts={[
          ['Why it needs a person', !headlineOf(request) && request.why],
          ['Earlier attempts', request.earlier_attempts.map((line) => line.replace(ISO_TIME, localTime))],
          ['If a later step fails', request.if_later_failure],
          ['Limits', request.limits],
          ['Approval by', describeApprovers(request).map(sentence)],
          [request.status === 'open' ? 'Approved so far by' : 'Approved by', request.votes.join(', ')],
          ['Agent', task.agent],
          ['Task', [<a href={taskLink(task.id)}>{visibleLine(task.plan.task_description) || task.id}</a>, ...places]],
          request.status === 'open'
            ? ['Expires', expires ? <Moment time={expires} /> : 'Never: it waits for a person']
            : ['Asked', <Moment time={request.created_at} />],
        ]}
      />
    </section>
  );
}
