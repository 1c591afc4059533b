// What masking costs beside copying the same value through JSON, at a usual size and at ten times that.
import { mask, secretValues } from '../core/mask/mask.ts';
import type { Json } from '../core/values/json.ts';

const ROUNDS = 5;
const repeated = (text: string) => (scale: number) => text.repeat((scale * 900_000) / text.length);
const rows = (scale: number): Json =>
  Array.from({ length: scale * 4000 }, (_, id) => ({ id, name: `User ${id}`, token: crypto.randomUUID() }));

const INPUTS: Record<string, (scale: number) => Json> = {
  '4,000 rows with a token': rows,
  'The same rows as text': (scale) => JSON.stringify(rows(scale)),
  '0.9 MB of code': repeated('if (password === stored) login({ user, token: next() });\n'),
  '0.9 MB that looks like a key': (scale) => `sk-${repeated('a')(scale)}`,
  '0.9 MB of card numbers': repeated('4242 4242 4242 4242, '),
};

/** The median, in milliseconds of CPU. */
function cost(work: () => unknown): number {
  const times = Array.from({ length: ROUNDS }, () => {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  return times.toSorted((a, b) => a - b)[Math.floor(ROUNDS / 2)] ?? NaN;
}

const masking = (value: Json): number =>
  cost(() => mask(value, { fields: [], values: secretValues(value, { fields: [] }) }));

console.table(
  Object.entries(INPUTS).map(([input, make]) => {
    const [usual, large] = [make(1), make(10)];
    const [ms, largeMs] = [masking(usual), masking(large)];
    const copyMs = cost(() => JSON.parse(JSON.stringify(large)));
    return {
      input,
      ms: Math.round(ms),
      'ten times the size, ×': (largeMs / ms).toFixed(1),
      'then × a copy': (largeMs / copyMs).toFixed(1),
    };
  }),
);
