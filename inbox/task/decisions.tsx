// Every request of a task that is no longer open, with who settled it and what they said.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RequestSummary } from '../../core/api/summaries.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeOutcome, saidWith } from '../../core/view/sections/outcome.ts';
import { Button } from '../parts/button.tsx';
import { localTime } from '../parts/time.tsx';
import { requestLink } from '../route.ts';

const MOST_SHOWN = 8;

function Decision({ request }: { request: RequestSummary }): VNode {
  const { id, summary, decision, created_at: asked } = request;
  const said = saidWith(request);
  return (
    <li>
      <a href={requestLink(id)}>{visibleLine(summary)}</a>
      <p class="meta">
        {describeOutcome(request)}, {localTime(decision?.at ?? asked)}
        {said && `: ${visibleLine(said)}`}
      </p>
    </li>
  );
}

export function Decisions({ requests }: { requests: RequestSummary[] }): VNode | null {
  const [isWhole, setWhole] = useState(false);
  const closed = requests.filter(({ status }) => status !== 'open');
  if (closed.length === 0) return null;
  return (
    <section class="card stack" aria-label="Decisions">
      <h2>Decisions</h2>
      <ul class="decisions">
        {closed.slice(0, isWhole ? Infinity : MOST_SHOWN).map((request) => (
          <Decision key={request.id} request={request} />
        ))}
      </ul>
      {!isWhole && closed.length > MOST_SHOWN && (
        <div>
          <Button onPress={() => setWhole(true)}>Show all {closed.length}</Button>
        </div>
      )}
    </section>
  );
}
