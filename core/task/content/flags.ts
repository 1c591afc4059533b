// The warnings that a request shows for a call, masked.
import { quote } from '../../errors/problem.ts';
import { hiddenFields } from '../../mask/mask.ts';
import type { StoredFlag } from '../../stored/call.ts';
import type { RequestKind } from '../../stored/request.ts';
import { capital, listed } from '../../values/prose.ts';
import { itemAround } from '../pages.ts';
import { keyOf } from '../standing.ts';
import type { Step, Task } from '../types.ts';
import { itemOf } from './item.ts';
import { maskerOf } from './secrets.ts';

export function flagsOf(task: Task, step: Step): StoredFlag[] {
  const changed =
    step.changes.length > 0 ? [{ code: 'changed', message: 'It changed after it was first confirmed.' }] : [];
  const masked = step.verdict.flags.map(({ code, message }) => ({ code, message: maskerOf(step)(message) }));
  // Fixed words are not masked, or a "secret" that quotes a warning would blot it out.
  return [...changed, ...masked, ...hiddenTextFlag(task, step)];
}

/** A model chooses names and values, so it can have any text masked by passing it off as a secret. */
function hiddenTextFlag({ agent, byModel }: Task, step: Step): StoredFlag[] {
  const names = agent !== null || byModel ? hiddenFields(itemOf(step).parameters, step.traits.sensitive) : [];
  if (names.length === 0) return [];
  const where = listed(maskerOf(step)(names).map(quote), 5);
  const message = `In the step ${step.id}, a mask hides text in ${where}. The tool gets that text, and it could be anything. Reveal it before you approve.`;
  return [{ code: 'hidden_text', message }];
}

const MOST_APART = 3;

/** A plan's review shows each step's flags beside it, so at its head the same flag on many steps is one line. */
export function flagsOfAll(task: Task, kind: RequestKind, steps: readonly Step[]): StoredFlag[] {
  const all = steps.flatMap((step) => flagsOf(task, step).map((flag) => ({ flag, on: String(step.index + 1) })));
  return [...new Set(all.map(({ flag }) => flag.code))].flatMap((code) => {
    const same = all.filter(({ flag }) => flag.code === code);
    return kind === 'plan' && same.length > MOST_APART ? grouped(same, 'step') : same.map(({ flag }) => flag);
  });
}

/** For the calls of a set. */
export function groupedFlags(task: Task, steps: readonly Step[]): StoredFlag[] {
  const keyAround = (step: Step): string => keyOf(itemAround(task, step) ?? [step]);
  return grouped(
    steps.flatMap((step) => flagsOf(task, step).map((flag) => ({ flag, on: keyAround(step) }))),
    'item',
  );
}

/** The same flag on several steps or items is one line, with their count and the first one's words. */
function grouped(flags: readonly { flag: StoredFlag; on: string }[], noun: string): StoredFlag[] {
  const groups = new Map<string, { first: string; names: Set<string> }>();
  for (const { flag, on } of flags) {
    const group = groups.get(flag.code) ?? { first: `${on}: ${flag.message}`, names: new Set() };
    groups.set(flag.code, group);
    group.names.add(on);
  }
  return [...groups].map(([code, { first, names }]) => ({
    code,
    message: names.size === 1 ? `${capital(noun)} ${first}` : `${names.size} ${noun}s, such as ${noun} ${first}`,
  }));
}
