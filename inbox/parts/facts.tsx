import type { ComponentChildren, VNode } from 'preact';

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
