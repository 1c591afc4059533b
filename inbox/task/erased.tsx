import type { VNode } from 'preact';
import type { TaskView } from '../../core/api/views.ts';
import { Notice } from '../parts/notice.tsx';
import { localTime } from '../parts/time.tsx';

export function Erased({ task: { erased_at: at } }: { task: TaskView }): VNode | null {
  if (at === null) return null;
  return (
    <Notice tone="info" title={`Parameters, previews and results were erased on ${localTime(at)}`}>
      <p>They are kept only for as long as a task can be undone.</p>
    </Notice>
  );
}
