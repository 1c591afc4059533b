// The objects that stand for results while a plan is being written. Reading a field of one gives another, and
// whatever would need the real value throws.
import { refuse } from '../errors/refusal.ts';

/** The plan, or one set in it. */
export interface Scope {
  /** Fields that were read, and that no step has used yet. The plan and its sets share this. */
  unused: Set<Target>;
}

/** What a stand-in stands for: a step's id or `item`, and then a path. */
export interface Target {
  path: readonly string[];
  scope: Scope;
}

const targets = new WeakMap<object, Target>();

export function misuse(message: string, remedy: string): never {
  return refuse('invalid_plan', message, remedy);
}

export function targetOf(value: unknown): Target | undefined {
  return typeof value === 'function' ? targets.get(value) : undefined;
}

export function standIn(target: Target): object {
  const { path, scope } = target;
  const hasNoValue = (what: string, remedy: string): never =>
    misuse(`${path.join('.')} has no value until the plan runs, so it cannot be ${what}.`, remedy);
  const asWhole = (): never => hasNoValue('spread, searched or turned into JSON', 'Name each field that you need.');

  function field(name: string): object {
    if (!/^[^.{}]*[^.{}\s]$/.test(name)) {
      misuse(
        `A reference cannot name the field ${JSON.stringify(name)} of ${path.join('.')}.`,
        'Have the tool give it a name with no dot, brace or final space.',
      );
    }
    const inner = { path: [...path, name], scope };
    scope.unused.delete(target);
    scope.unused.add(inner);
    return standIn(inner);
  }

  // It wraps a function so that a call such as `orders.map(…)` gets here, and is told what to do.
  const proxy = new Proxy(() => {}, {
    get(_, key) {
      if (key === Symbol.toPrimitive) {
        hasNoValue(
          'put in a string, compared or calculated with',
          'For text, write p.text`… ${value}`. For a condition, use the option `when`. Leave sums to a tool.',
        );
      }
      if (key === Symbol.iterator) hasNoValue('looped over', 'Use p.forEach.');
      return typeof key === 'string' ? field(key) : undefined;
    },
    apply() {
      if (path.at(-1) === 'toJSON') asWhole();
      return misuse(
        `${path.slice(0, -1).join('.')} has no value until the plan runs, so it has no method ${path.at(-1)}.`,
        path.at(-1) === 'then' ? 'Remove the await.' : 'Use p.forEach for a list, and leave other work to a tool.',
      );
    },
    has: asWhole,
    ownKeys: asWhole,
    set: () => hasNoValue('changed', 'Write a new object, with references in it.'),
  });
  targets.set(proxy, target);
  return proxy;
}
