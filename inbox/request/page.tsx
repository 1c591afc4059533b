import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView, TaskView } from '../../core/api/views.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { REQUEST_TITLES } from '../../core/view/words.ts';
import { useAct } from '../act.ts';
import { oneTask, useLoad } from '../load.ts';
import { Badge, TierBadge } from '../parts/badge.tsx';
import { Flags, Unverified } from '../parts/content.tsx';
import { Failure, Notice } from '../parts/notice.tsx';
import { Back, Loaded, useTitle } from '../parts/page.tsx';
import { client } from '../session.ts';
import { HeldUp } from '../task/held-up.tsx';
import { owners } from '../words.ts';
import { About } from './about.tsx';
import { Decide } from './decide.tsx';
import { Outcome, outcomeOf } from './outcome.tsx';
import { Reveal } from './reveal.tsx';
import { Subject } from './subject.tsx';

/** A decision that the server took, and the version of the task that it answered with. */
interface Sent {
  decision: Decision;
  version: number;
}

/** An edit that had to wait for a worker is refused after the server has answered, and the cause is then on its step. */
function LateRefusal({ sent, task }: { sent: Sent | undefined; task: TaskView }): VNode | null {
  if (sent?.decision.action !== 'edit' || task.version <= sent.version || task.held_up !== null) return null;
  const cause = task.plan.steps.find(({ id }) => id === sent.decision.step)?.message;
  return (
    <div role="alert">
      <Notice tone="bad" title={cause ?? 'The edit was refused.'}>
        <p>The request is still open.</p>
      </Notice>
    </div>
  );
}

function Request({ request, task, reload }: { request: RequestView; task: TaskView; reload: () => void }): VNode {
  const { id, digest, kind, flags } = request;
  const isOpen = request.status === 'open';
  const wasOpen = useRef(isOpen).current;
  const [sent, setSent] = useState<Sent>();
  const act = useAct(reload);
  const decide = (decision: Decision): void =>
    act.run(async () => {
      const { version } = await client.decide(id, { ...decision, digest });
      setSent({ decision, version });
    });
  const outcome = <Outcome request={request} task={task} sent={sent?.decision} reload={reload} />;
  const counted = count(flags.length, 'flag');
  return (
    <article class="page">
      <header>
        <Back to="#/">Inbox</Back>
        <div class="row">
          {kind === 'confirm' && <TierBadge tier={request.tier} />}
          <span class="muted">
            {REQUEST_TITLES[kind]} for {owners(request)}
          </span>
          {!isOpen && <Badge tone="plain">{outcomeOf(request)}</Badge>}
        </div>
        <h1>{visibleLine(request.summary)}</h1>
      </header>
      <div class="columns">
        <div class="stack">
          {!wasOpen && outcome}
          <Flags flags={flags} title={request.recommended === 'reject' ? `${counted}. Recommended: reject` : counted} />
          {isOpen && kind !== 'confirm' && <HeldUp task={task} />}
          <Subject request={request} task={task} />
          <Reveal request={request} />
          <Unverified reason={request.requester_reason} />
        </div>
        <About request={request} task={task} />
        {/* Last, and never pinned to the screen: the way to a yes leads past everything above. */}
        {wasOpen && (
          <div class="stack">
            {isOpen && <Decide request={request} task={task} decide={decide} isBusy={act.isBusy} />}
            {/* What becomes of an edit goes below its form, unless the server's answer is about to say it or has. */}
            {isOpen && kind === 'confirm' && !act.isBusy && !act.failure && (
              <>
                <HeldUp task={task} />
                <LateRefusal sent={sent} task={task} />
              </>
            )}
            <div role="status">{!isOpen && outcome}</div>
            <Failure refusal={act.failure} />
          </div>
        )}
      </div>
    </article>
  );
}

function Watched({ first }: { first: RequestView }): VNode {
  const fetch = async (): Promise<{ request: RequestView; task: TaskView }> => {
    const task = await client.task(first.task);
    return { task, request: task.request?.id === first.id ? task.request : await client.request(first.id) };
  };
  const loading = useLoad(fetch, first.id, oneTask(first.task));
  return <Loaded from={loading}>{(value) => <Request {...value} reload={loading.reload} />}</Loaded>;
}

/** Shows one request for as long as it is on screen. The task's next one is only ever a link. */
export function RequestPage({ id }: { id: string }): VNode {
  useTitle('Request');
  return (
    <Loaded from={useLoad(() => client.request(id), id)} title="This request cannot be shown">
      {(first) => <Watched first={first} />}
    </Loaded>
  );
}
