import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Outlook } from '../../core/api/outlook.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { Revealed } from '../../core/api/views.ts';
import { visible, visibleLine } from '../../core/values/visible.ts';
import { offerFor } from '../../core/view/offers.ts';
import { hasMasks, STILL_MASKED } from '../../core/view/words.ts';
import { useAct } from '../act.ts';
import { Refused } from '../parts/notice.tsx';
import { client } from '../session.ts';

/** The values are kept in this component alone, so they go when the page does. */
export function Reveal({ request, outlook }: { request: RequestView; outlook: Outlook }): VNode | null {
  const [revealed, setRevealed] = useState<Revealed>();
  const act = useAct();
  if (request.status !== 'open' || !hasMasks(request) || !offerFor(outlook, 'reveal')) return null;
  const reveal = (): void => act.run(async () => setRevealed(await client.reveal(request.id)));
  return (
    <section class="card stack" aria-label="Masked values">
      {revealed?.items.map(({ step, label, value }, index) => (
        <div key={index}>
          <h3>{visibleLine(`${step}: ${label}`)}</h3>
          <p class="text">
            <code>{visible(value)}</code>
          </p>
        </div>
      ))}
      <p class="muted">
        {revealed ? STILL_MASKED : 'Part of this request is masked. Revealing it is recorded in the audit.'}
      </p>
      <div>
        <button
          type="button"
          class="button"
          disabled={act.isBusy}
          onClick={revealed ? () => setRevealed(undefined) : reveal}
        >
          {revealed ? 'Hide again' : 'Reveal masked values'}
        </button>
      </div>
      <Refused refusal={act.failure} />
    </section>
  );
}
