import type { ComponentChildren, VNode } from 'preact';
import type { TaskView } from '../../core/view/schema.ts';

/** One with nothing to say is left out. A list gives a line for each entry. */
export type Fact = readonly [label: string, value: ComponentChildren];

export function Facts({ facts, look = 'beside' }: { facts: Fact[]; look?: 'beside' | 'above' }): VNode | null {
  const said = facts
    .map(([label, value]) => ({ label, values: (Array.isArray(value) ? value : [value]).filter(Boolean) }))
    .filter(({ values }) => values.length > 0);
  if (said.length === 0) return null;
  return (
    <dl class={`facts ${look}`}>
      {said.map(({ label, values }) => (
        <div class={label === '' ? 'unnamed' : undefined}>
          <dt>{label}</dt>
          {values.map((value: ComponentChildren) => (
            <dd class="text">{value}</dd>
          ))}
        </div>
      ))}
    </dl>
  );
}

export function owners({ user, requested_by: requester }: { user: string; requested_by: string }): string {
  return requester === user ? user : `${user}, requested by ${requester}`;
}

export function titleOf({ id, plan }: TaskView): string {
  return plan.task_description || plan.steps.at(-1)?.summary || id;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
