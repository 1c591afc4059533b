import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { ToolView } from '../../core/api/views.ts';
import { complaintOf, readInput } from '../../core/plan/bounds.ts';
import { jsonIn, patchOf, valueAt } from '../../core/values/json.ts';
import { visible, visibleLine } from '../../core/values/visible.ts';
import { jsonLine } from '../process/output.ts';
import { remembering, type Prompts, type Typed } from './prompts.ts';

export async function askEdit(
  { items }: RequestView,
  ask: Prompts,
  typed: Typed,
  _tools: () => Promise<readonly ToolView[]>,
): Promise<Decision> {
  const steps = items.map((value) => ({ label: visibleLine(value.summary), value }));
  const { step, parameters } =
    (steps.length === 1 ? steps[0]?.value : undefined) ?? (await remembering(ask, typed).choose('Which step?', steps));
  const { write, choose } = remembering(ask, typed, step);
  const names = Object.keys(parameters).map((name) => ({ label: visibleLine(name), value: name }));
  const picked = await choose<string | null>('Which parameter?', [...names, { label: 'Another one', value: null }]);
  const name = picked ?? (await write('Its name', { complaint: (text) => (text === '' ? 'Give a name.' : undefined) }));
  const old = valueAt(parameters, [name]);
  if (typeof old === 'string' && visible(old) === old) {
    return { action: 'edit', step, parameters: { [name]: await write(visibleLine(name), { initial: old }) } };
  }
  const initial = old === undefined ? '' : jsonLine(old).trimEnd();
  const complaint = (text: string): string | undefined =>
    complaintOf(readInput(text), 'Write JSON, such as 42, "text" or ["a", "b"].');
  const text = await write(`${visibleLine(name)}, as JSON (null removes it)`, { initial, complaint });
  return { action: 'edit', step, parameters: { [name]: patchOf(old, jsonIn(text) ?? null) } };
}
