import { readInput } from '../../../core/plan/bounds.ts';
import type { Proposal } from '../../../core/planner/types.ts';
import { isJsonObject } from '../../../core/values/json.ts';

/** Finds the JSON object among the thoughts, fences and courtesies that models put around it. */
export function proposalIn(reply: string): Proposal {
  const text = reply.replace(/^\s*<think>[\s\S]*?<\/think>/, '').trim();
  const outermost = text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1);
  const fenced = /^```\w*\n([\s\S]*?)\n```/m.exec(text)?.[1] ?? '';
  const found = [outermost, fenced]
    .map(readInput)
    .map((read) => (read.ok ? read.value : null))
    .find(isJsonObject);
  // Text that does not parse, or has a number that is not exact, is passed on, so that the repair can say where it goes wrong.
  if (found === undefined) return { plan: fenced || outermost || text };
  if (typeof found.cannot === 'string') return { cannot: found.cannot };
  return { plan: isJsonObject(found.plan) && Object.keys(found).length === 1 ? found.plan : found };
}
