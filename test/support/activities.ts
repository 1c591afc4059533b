// The real activities on a ledger, with no Temporal.
import { pino } from 'pino';
import { Capacity, DEFAULT_SLOTS } from '../../activities/capacity.ts';
import type { Context } from '../../activities/context.ts';
import type { Ledger } from '../../ledger/ledger.ts';

const log = pino({ enabled: false });
const never = new AbortController().signal;

export function contextFor(ledger: Ledger, id: string, dispatch: number, more: Partial<Context> = {}): Context {
  return {
    ledger,
    id,
    runId: 'run',
    dispatch,
    log,
    publicUrl: undefined,
    searchable: () => false,
    seen: 0,
    startedAt: 0,
    isLocal: false,
    marks: { own: undefined, told: [], isFirstRun: false },
    capacity: new Capacity(DEFAULT_SLOTS),
    handedOver: new Map(),
    suspects: { turn: Promise.resolve() },
    wake() {},
    wakeNow: async () => {},
    startOf: () => ({ input: { resume: true }, summary: '' }),
    heedParent: async () => undefined,
    marksIn: async () => [],
    earlierMarks: async () => [],
    stopping: never,
    stopped: never,
    ...more,
  };
}
