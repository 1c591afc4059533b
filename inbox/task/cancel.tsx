import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CancelOptions } from '../../core/api/inputs.ts';
import type { CancelResult, TaskView } from '../../core/api/views.ts';
import { Notice } from '../parts/notice.tsx';
import { client } from '../session.ts';
import { useRollback } from './rollback.tsx';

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
  /** Sends the choice about a rollback, unless `options` has one. */
  cancel: (options?: CancelOptions) => Promise<void>;
  rollbackChoice: VNode | null;
  /** Shown apart from the form, which is gone once the task stops. */
  answer: VNode;
}

export function useCancel(task: TaskView): Cancelling {
  const [result, setResult] = useState<CancelResult>();
  const [rollback, rollbackChoice] = useRollback(task);
  return {
    cancel: async (options) => setResult(await client.cancel(task.id, { rollback, ...options })),
    rollbackChoice,
    answer: <Answer result={result} />,
  };
}
