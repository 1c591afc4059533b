import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Offer } from '../../core/api/outlook.ts';
import type { CancelResult } from '../../core/api/views.ts';
import { waysOf } from '../../core/view/offers.ts';
import { useAct } from '../act.ts';
import { Notice, Refused } from '../parts/notice.tsx';
import { useWay } from '../parts/offer.tsx';
import { client } from '../session.ts';
import type { TaskProps } from './watch.ts';

/** Only the server knows what a cancel stopped, so nothing is added to its words. */
function Answer({ result }: { result: CancelResult | undefined }): VNode | null {
  if (result === undefined) return null;
  return (
    <div role="alert">
      <Notice tone={result.outcome === 'cancelled' ? 'info' : 'bad'} title={result.message} />
    </div>
  );
}

interface Cancelling {
  /** Undefined if the viewer cannot stop anything. */
  offer: Offer | undefined;
  rollbackChoice: VNode | null;
  /** With a step, the answer is about that step. */
  cancel: (step?: string) => void;
  isBusy: boolean;
  /** Shown apart from the form, which is gone once the task stops. */
  answer: VNode;
}

export function useCancel({ task, outlook, reload }: TaskProps): Cancelling {
  const [result, setResult] = useState<CancelResult>();
  const { run, isBusy, failure } = useAct(reload);
  const { offer, choice } = useWay(waysOf(outlook, 'cancel'));
  return {
    offer,
    rollbackChoice: choice,
    cancel: (step) => run(async () => setResult(await client.cancel(task.id, { rollback: offer?.rollback, step }))),
    isBusy,
    answer: (
      <>
        <Answer result={result} />
        <Refused refusal={failure} />
      </>
    ),
  };
}
