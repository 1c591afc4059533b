import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { TaskView } from '../../core/api/views.ts';
import { leadingAction } from '../../core/task/answers/leading.ts';
import { whyEditRefused } from '../../core/view/edit-refusal.ts';
import { whyClosed } from '../../core/view/offers.ts';
import { sectionsOf } from '../../core/view/sections/request.ts';
import type { Section } from '../../core/view/sections/types.ts';
import { useAct } from '../act.ts';
import { NextRequest } from '../lists/next-request.tsx';
import { oneTask, useLoad } from '../load.ts';
import { Notice, Refused } from '../parts/notice.tsx';
import { Back, Loaded, useTitle } from '../parts/page.tsx';
import { client } from '../session.ts';
import { Arrived } from '../set/arrival.tsx';
import { PickingContext, usePickingOf } from '../set/picking.ts';
import { Erased } from '../task/erased.tsx';
import { HeldUp } from '../task/held-up.tsx';
import { watcherOf, type TaskProps, type Watched } from '../task/watch.ts';
import { Decide } from './decide.tsx';
import { Outcome } from './outcome.tsx';
import { Reveal } from './reveal.tsx';
import { Sections } from './sections.tsx';

type Area = 'header' | 'main' | 'side';

const AREAS: Partial<Record<Section['kind'], Area>> = { heading: 'header', about: 'side' };

/** A decision that the server took, and the version of the task that it answered with. */
interface Sent {
  decision: Decision;
  version: number;
}

/** An edit that had to wait for a worker is refused after the server has answered, and the cause is then on its step. */
function LateRefusal({ sent, task }: { sent: Sent | undefined; task: TaskView }): VNode | null {
  if (sent?.decision.action !== 'edit' || task.version <= sent.version || task.held_up?.kind === 'worker') return null;
  const cause = whyEditRefused(task);
  return (
    <div role="alert">
      <Notice tone="bad" title={cause ?? 'The edit was refused.'}>
        <p>The request is still open.</p>
      </Notice>
    </div>
  );
}

function Request({ request, ...props }: TaskProps & { request: RequestView }): VNode {
  const { task, outlook, reload } = props;
  const { id, digest, kind } = request;
  const isOpen = request.status === 'open';
  const wasOpen = useRef(isOpen).current;
  const [sent, setSent] = useState<Sent>();
  const act = useAct(reload);
  const decide = (decision: Decision): void =>
    act.run(async () => {
      const { version } = await client.decide(id, { ...decision, digest });
      setSent({ decision, version });
    });
  // The server has taken it, and the page has yet to show that.
  const isAwaited = sent !== undefined && task.version < sent.version;
  const picking = usePickingOf(request, act);
  const { isLeavingOut } = picking;
  // It can stay open and need only others, as after a vote that was not the last.
  const isDealtWith = !isLeavingOut && (!isOpen || whyClosed(outlook, leadingAction(request)) !== undefined);
  const outcome = isLeavingOut ? (
    <Notice tone="info" icon="clock" title="The rest is being checked again">
      <p>Stay on this page. If you leave now, nothing is approved and the rest waits in the inbox.</p>
    </Notice>
  ) : (
    <Outcome {...props} request={request} sent={sent?.decision} />
  );
  const sections = sectionsOf(request);
  const area = (name: Area): VNode => (
    <Sections sections={sections.filter((section) => (AREAS[section.kind] ?? 'main') === name)} request={request} />
  );
  return (
    <PickingContext.Provider value={picking}>
      <article class="page">
        <header>
          <Back to="#/">Inbox</Back>
          {area('header')}
        </header>
        <div class="columns">
          <div class="stack">
            <Arrived request={request} />
            {!wasOpen && outcome}
            <Erased task={task} />
            {isOpen && kind !== 'confirm' && <HeldUp task={task} />}
            {area('main')}
            <Reveal request={request} outlook={outlook} />
          </div>
          {area('side')}
          {/* Last, and never pinned to the screen: the way to a yes leads past everything above. */}
          {wasOpen && (
            <div class="stack">
              {isOpen && (
                <Decide
                  request={request}
                  task={task}
                  outlook={outlook}
                  decide={decide}
                  isBusy={act.isBusy || isAwaited}
                  failure={act.failure}
                />
              )}
              {/* What becomes of an edit goes below its form, unless the server's answer is about to say it or has. */}
              {isOpen && kind === 'confirm' && !act.isBusy && !act.failure && (
                <>
                  <HeldUp task={task} />
                  <LateRefusal sent={sent} task={task} />
                </>
              )}
              <div role="status">{(!isOpen || isLeavingOut) && outcome}</div>
              <Refused refusal={act.failure} />
              {isDealtWith && (
                <div class="onward">
                  <NextRequest key={task.request?.id} after={id} />
                </div>
              )}
            </div>
          )}
        </div>
      </article>
    </PickingContext.Provider>
  );
}

function Live({ first }: { first: RequestView }): VNode {
  const watch = useMemo(() => watcherOf(first.task), [first.id]);
  const fetch = async (): Promise<Watched & { request: RequestView }> => {
    const watched = await watch();
    const { request } = watched.task;
    return { ...watched, request: request?.id === first.id ? request : await client.request(first.id) };
  };
  const loading = useLoad(fetch, first.id, oneTask(first.task));
  return <Loaded from={loading}>{(value) => <Request {...value} reload={loading.reload} />}</Loaded>;
}

/** Shows one request for as long as it is on screen. The task's next one is a link, unless the person left items out. */
export function RequestPage({ id }: { id: string }): VNode {
  useTitle('Request');
  return (
    <Loaded from={useLoad(() => client.request(id), id)} title="This request cannot be shown">
      {(first) => <Live first={first} />}
    </Loaded>
  );
}
