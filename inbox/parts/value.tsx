import type { VNode } from 'preact';
import { isJsonObject, type Json } from '../../core/values/json.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { Facts } from './facts.tsx';

interface Props {
  value: Json;
  /** In a plan, `$ref` and `$text` stand for what an earlier step will give. Anywhere else they are data. */
  inPlan?: boolean;
}

export function Value({ value, inPlan }: Props): VNode {
  if (typeof value === 'string' && value.trim() !== '') return <bdi class="text">{value}</bdi>;
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) {
    return <code>{JSON.stringify(value)}</code>;
  }
  if (!isJsonObject(value)) {
    return (
      <ul class="values">
        {value.map((item) => (
          <li>
            <Value value={item} inPlan={inPlan} />
          </li>
        ))}
      </ul>
    );
  }
  const reference = typeof value.$ref === 'string' ? `{{${value.$ref}}}` : value.$text;
  if (inPlan && typeof reference === 'string') {
    return (
      <>
        <bdi class="text">{reference}</bdi> <em class="muted">(known later)</em>
      </>
    );
  }
  const entries = Object.entries(value);
  return <Facts facts={entries.map(([name, inner]) => [visibleLine(name), <Value value={inner} inPlan={inPlan} />])} />;
}
