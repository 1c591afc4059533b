import type { ComponentChildren, VNode } from 'preact';
import { useAct } from '../act.ts';
import { Button } from '../parts/button.tsx';
import { Failure } from '../parts/notice.tsx';

interface Props {
  title: string;
  badge?: VNode;
  children: ComponentChildren;
  action?: false | { label: string; work: () => Promise<unknown>; after: () => void };
}

/** A grant, a limit, a breaker or an agent. */
export function PolicyCard({ title, badge, children, action }: Props): VNode {
  const act = useAct(action ? action.after : undefined);
  return (
    <li class="card stack">
      <div class="row spread">
        <h2>{title}</h2>
        {badge}
      </div>
      {children}
      {action && (
        <div class="row">
          {/* The key arms it anew when it turns into its opposite. */}
          <Button key={action.label} guarded disabled={act.isBusy} onPress={() => act.run(action.work)}>
            {action.label}
          </Button>
        </div>
      )}
      <Failure refusal={act.failure} />
    </li>
  );
}
