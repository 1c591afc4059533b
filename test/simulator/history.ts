// What a seed stands for: a policy, some plans, and what befalls them. Every part shrinks towards the plain case.
import fc from 'fast-check';

const oneIn = (n: number) => fc.nat(n - 1).map((drawn) => drawn === n - 1);
const sometimes = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: null, freq: 2 });

/** The part of the policy that can change within a history. */
const rulesFor = (hasWaits: boolean) =>
  fc.record({
    fourEyes: oneIn(3),
    allowSmall: oneIn(3),
    raiseWrite: oneIn(2),
    denyY: oneIn(6),
    legal: oneIn(3),
    finance: oneIn(3),
    outsider: oneIn(5),
    inOrder: hasWaits ? oneIn(2) : fc.constant(false),
  });

const limit = (max: fc.Arbitrary<number>, waits: fc.Arbitrary<boolean>) =>
  fc.record({ max, per: fc.constantFrom('global', 'user', 'task'), hourly: fc.boolean(), waits });

/** Sets make more calls, so their histories have wider limits, and limits that make calls wait. */
function policyFor(hasSets: boolean, isLight: boolean) {
  const waits = hasSets ? fc.boolean() : fc.constant(false);
  return fc.record({
    windows: isLight ? fc.constant(false) : fc.boolean(),
    expiryMinutes: fc.constantFrom(1440, 30),
    calls: sometimes(limit(hasSets ? fc.constantFrom(12, 2, 4, 7) : fc.constantFrom(1, 2, 3, 4), waits)),
    cents: sometimes(limit(fc.constantFrom(3000, 10_000), waits)),
    breaker: fc.constantFrom(null, null, 'calls', 'failures'),
  });
}

/** What only the steps of a history with waits have. In any other these draw nothing from the seed. */
const waitingParts = (hasWaits: boolean) => ({
  keep: hasWaits ? oneIn(6) : fc.constant(false),
  /** For a read: whether its result must be healthy, at the first try or within a while. */
  check: hasWaits ? fc.constantFrom(null, 'once', 'within', 'within') : fc.constant(null),
});

const setFor = (hasWaits: boolean) =>
  fc.record({
    /** `over_done` goes through the items that the set before it has done, if that one has a list of its own. */
    kind: fc.constantFrom('for_each', 'for_each', 'over_done', 'over_done', 'parallel'),
    items: fc.array(
      fc.record({
        name: fc.constantFrom('x', 'x', 'y', 'p', 'q', 'r', 's', 't', 'u'),
        cents: fc.constantFrom(300, 300, 800, 800, 1500, 2500, 30_000),
      }),
      { minLength: 1, maxLength: 6 },
    ),
    steps: fc.array(
      fc.record({
        tool: fc.constantFrom(...'write write put read book book send traced pay pay pay lend lease'.split(' ')),
        optional: oneIn(5),
        /** To the step before, within the item. */
        tie: fc.constantFrom(null, null, null, 'needs', 'refers', 'when'),
        ...waitingParts(hasWaits),
      }),
      { minLength: 1, maxLength: 3 },
    ),
    concurrency: fc.constantFrom(1, 2, 3, 4),
    maxFailures: fc.constantFrom<(number | string)[]>(0, 1, 2, '50%', '100%'),
  });

const ALL_TOOLS = 'read write write put book book send traced pay pay ask lend lend lease'.split(' ');
const MOSTLY_LIGHT_TOOLS = 'read read write write put put lease traced'.split(' ');

function taskFor(hasSets: boolean, hasWaits: boolean, isLight: boolean) {
  const tools = isLight ? MOSTLY_LIGHT_TOOLS : ALL_TOOLS;
  const step = fc.record({
    tool: fc.constantFrom(...tools, ...(hasWaits ? [...WAITS, 'event', 'read', 'read', 'write', 'put', 'send'] : [])),
    name: fc.constantFrom('x', 'x', 'y'),
    cents: fc.constantFrom(800, 800, 2500, 7500, 60_000),
    optional: oneIn(5),
    /** To the step before. */
    tie: fc.constantFrom(null, null, 'needs', 'batch', 'batch', 'refers'),
    /** If it has one, the step is this set, and its own tool and parameters go unused. */
    set: hasSets ? fc.option(setFor(hasWaits), { nil: null, freq: hasWaits ? 2 : 4 }) : fc.constant(null),
    ...waitingParts(hasWaits),
  });
  const steps = fc.array(step, { minLength: isLight ? 4 : 1, maxLength: hasSets ? 3 : 4 });
  return fc.record({
    by: fc.constantFrom('uma', 'uma', 'bob', 'shop', 'bot', 'aide'),
    reviewed: oneIn(6),
    onFailure: fc.constantFrom('rollback', 'ask', 'keep'),
    onStop: fc.constantFrom('keep', 'rollback'),
    steps,
    /** Set if the task is a goal: the plans that the planner offers after its first. A null is that first one again. */
    replans: fc.oneof(
      { arbitrary: fc.constant(null), weight: 2 },
      fc.array(fc.option(steps, { nil: null, freq: 3 }), { minLength: 1, maxLength: 3 }),
    ),
    locks: hasWaits
      ? fc.constantFrom<string[][]>([], ['a'], ['a'], ['b'], ['a', 'b'], ['b', 'a'])
      : fc.constant<string[]>([]),
  });
}

const WEIGHTS = {
  run: 12,
  decide: 20,
  help: 9,
  guess: 5,
  inch: 3,
  claim: 5,
  jump: 4,
  thaw: 5,
  freeze: 5,
  crash: 4,
  replay: 3,
  repeat: 2,
  look: 1,
  cancel: 3,
  release: 2,
  undo: 4,
  submit: 1,
  sweep: 2,
  reprice: 1,
  amend: 2,
  grant: 1,
  revoke: 1,
  breaker: 1,
  terminate: 1,
  deafen: 1,
  outage: 1,
  lack: 1,
};
/** A set needs many moves to get through, so fewer of them stop its task, and more of them trouble its calls. */
const SET_WEIGHTS = { ...WEIGHTS, help: 14, storm: 14, guess: 10, reprice: 3, decide: 12, cancel: 2 };
const WAIT_WEIGHTS = { linger: 24, event: 8, finish: 6, callback: 8, jump: 7, sweep: 5, undo: 6, terminate: 2 };
export type MoveKind = keyof typeof SET_WEIGHTS | keyof typeof WAIT_WEIGHTS;

function moveOf(weights: Partial<Record<MoveKind, number>>) {
  const kinds = Object.entries(weights).flatMap(([kind, weight]) => Array<MoveKind>(weight).fill(kind as MoveKind));
  return fc.record({ kind: fc.constantFrom(...kinds), task: fc.nat(5), dice: fc.nat(2 ** 31 - 1) });
}

/** Three seeds in seven have plans that wait, and providers that finish calls later. */
export const hasWaitsAt = (seed: number) => seed % 7 < 3;

/** Three seeds in five have sets. Odd and even would not do: a seed's lowest bit also decides one of its first draws. */
export function historiesFor(seed: number) {
  const [hasSets, hasWaits] = [seed % 5 < 3, hasWaitsAt(seed)];
  // Steps share commits only where several in a row need nobody, which is rare in the other plans.
  const isLight = !hasSets && !hasWaits && seed % 3 === 0;
  const weights = { ...(hasSets ? SET_WEIGHTS : WEIGHTS), ...(hasWaits && WAIT_WEIGHTS) };
  return fc.record({
    hasWaits: fc.constant(hasWaits),
    policy: policyFor(hasSets, isLight),
    rules: fc.tuple(rulesFor(hasWaits), rulesFor(hasWaits)),
    tasks: fc.array(taskFor(hasSets, hasWaits, isLight), {
      minLength: hasWaits && !hasSets ? 2 : 1,
      maxLength: hasSets ? 2 : 3,
    }),
    moves: fc.array(moveOf(weights), { maxLength: 60, size: 'max' }),
  });
}

export type History = ReturnType<typeof historiesFor> extends fc.Arbitrary<infer T> ? T : never;
export type Rules = History['rules'][0];
export type TaskSpec = History['tasks'][0];
export type StepSpec = TaskSpec['steps'][0];
export type SetSpec = NonNullable<StepSpec['set']>;

/** Each plan that a task can come to have, with the position of its first step. The step at position 3 is `s3`. */
export function plansOf({ steps: first, replans }: TaskSpec): { from: number; steps: StepSpec[] }[] {
  const plans = [first, ...(replans ?? []).map((each) => each ?? first)];
  return plans.map((each, index) => ({ from: plans.slice(0, index).flat().length, steps: each }));
}

/** Chooses among options. The first is the plain one. */
export type Roll = <T>(...options: T[]) => T;

/** A move's choices, all drawn from its dice. Zero gives the plain option every time. */
export function rollerOf(dice: number): Roll {
  let state = dice;
  return (...options) => {
    state = (state * 48_271) % 2_147_483_647;
    return options[(state >> 7) % options.length]!;
  };
}

export const MINUTE = 60_000;
export const SPANS = {
  timeout: 30_000,
  cancel: 5 * MINUTE,
  cooling: 10 * MINUTE,
  followUp: 8 * MINUTE,
  finish: 6 * MINUTE,
  sleep: 7 * MINUTE,
  event: 20 * MINUTE,
  check: MINUTE,
  stall: MINUTE,
};
/** In place of a tool: a wait for a span, for a time, and for the event with the step's name, with a timeout or none. */
export const WAITS = ['sleep', 'until', 'event', 'endless'];
export const EVENT_WAITS = ['event', 'endless'];
/** What `until` waits for, which is nine minutes into a history. */
export const UNTIL = '2030-01-01T09:09:00Z';
/** The window of a limit, if it has one. One that makes calls wait is short, so that a history can outlast it. */
export const windowMsOf = ({ hourly, waits }: NonNullable<History['policy']['calls']>) =>
  waits ? 3 * MINUTE : hourly ? 60 * MINUTE : undefined;
/** A call of `traced` can land so late that a person is asked about it while the provider still is. */
export const settleMsOf = (tool: string) => (tool === 'traced' ? 4 * MINUTE : MINUTE);
/** The tools whose calls are followed up by one of `revoke`. */
export const FOLLOWED = ['lend', 'lease'];
/** What both limits count. */
export const LIMITED = ['write', 'book', 'send', 'traced', 'pay', 'revoke'];

export const PEOPLE: Record<string, { kind: 'person' | 'service' | 'agent'; roles: string[] }> = {
  ann: { kind: 'person', roles: ['approver', 'operator'] },
  bob: { kind: 'person', roles: ['approver'] },
  cat: { kind: 'person', roles: ['approver'] },
  lex: { kind: 'person', roles: ['legal'] },
  fin: { kind: 'person', roles: ['finance'] },
  max: { kind: 'person', roles: ['legal', 'finance'] },
  uma: { kind: 'person', roles: ['requester'] },
  aud: { kind: 'person', roles: ['auditor'] },
  vic: { kind: 'person', roles: [] },
  shop: { kind: 'service', roles: [] },
  bot: { kind: 'agent', roles: [] },
  aide: { kind: 'agent', roles: [] },
};

/** Who owns what a call of `send` touches, by the name in it. */
export const ownersOf = (name: string) => ({ x: ['vic'], p: ['max'], q: [] })[name] ?? ['max', 'aud'];

export const userOf = ({ by }: TaskSpec) => (by === 'bob' ? 'bob' : 'uma');
