import type { VNode } from 'preact';
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/requests.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { outcomeOf } from '../../core/view/sections/outcome.ts';
import { Back } from '../parts/page.tsx';
import { requestLink, taskLink } from '../route.ts';
import { Progress } from '../set/progress.tsx';
import { CancelWindow } from '../task/cancel-window.tsx';
import { HeldUp } from '../task/held-up.tsx';
import type { TaskProps } from '../task/watch.ts';
import { FormTitle } from './form.tsx';
import { FactList } from './sections.tsx';

interface Props extends TaskProps {
  request: RequestView;
  /** The decision that this page sent, if the server took it. */
  sent: Decision | undefined;
}

export function Outcome({ request, sent, ...props }: Props): VNode {
  const { task } = props;
  const { title, facts } = outcomeOf(request);
  const set = task.plan.steps.find(({ id }) => id === request.set?.step);
  return (
    <section class="card stack outcome" aria-label="Outcome">
      <FormTitle takesFocus={sent !== undefined}>{title}</FormTitle>
      <CancelWindow {...props} />
      <FactList facts={facts} look="beside" />
      {sent?.grant && (
        <p>
          Such calls now have <a href="#/grants">a grant</a>, which you can revoke.
        </p>
      )}
      {task.request && (
        <p>
          The task has another request: <a href={requestLink(task.request.id)}>{visibleLine(task.request.summary)}</a>
        </p>
      )}
      {task.request === null && task.status === 'waiting' && <HeldUp task={task} />}
      {set && <Progress {...props} step={set} />}
      <p class="row">
        <a href={taskLink(task.id)}>Go to the task</a>
        <Back to="#/">Back to the inbox</Back>
      </p>
    </section>
  );
}
