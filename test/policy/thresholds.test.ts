// Every threshold, just below, at and just above its value.
import { describe, expect, it } from 'vitest';
import { unusualAmountFlag } from '../../core/policy/flags.ts';
import { checkTerms } from '../../core/policy/grants.ts';
import { demandsOf } from '../../core/policy/limits.ts';
import { judge, BLANK_STATE } from '../../core/policy/verdict.ts';
import { RECORDING_MS } from '../../core/task/focus.ts';
import { gateHealthOf } from '../../core/view/gate-health.ts';
import type { Facts, Policy } from '../../index.ts';
import { ANN, policyOf, proposal, taskFor, toolOf, usd } from './pure.ts';

const [MINUTE, DAY] = [60_000, 86_400_000];
const around = <T>(value: number, test: (value: number) => T) => [value - 1, value, value + 1].map(test);
const write = toolOf('write');
const send = toolOf('irreversible');
const verdict = (facts: Facts, policy?: Policy, tool = write) =>
  judge(policyOf(policy), proposal(tool, facts), BLANK_STATE);

describe('amounts', () => {
  it('are typed from 50.00 USD', () => {
    expect(around(5000, (minor) => verdict({ amount: usd(minor) }).tier)).toEqual([3, 4, 4]);
  });

  it('need re-authentication and cooling-off above 500.00 USD', () => {
    const verdicts = around(50_000, (minor) => verdict({ amount: usd(minor) }));
    expect(verdicts.map(({ reauth, coolingMs }) => [reauth, coolingMs])).toEqual([
      [false, 0],
      [false, 0],
      [true, 10 * MINUTE],
    ]);
  });

  it("go by their own currency's exponent and their category, and are strictest in a currency with no threshold", () => {
    const amounts = [
      { typed_from: '5000 JPY', reauth_over: '50000 JPY' },
      { typed_from: '1.500 KWD', reauth_over: '9 KWD' },
      { typed_from: '5.00 USD', reauth_over: '9.00 USD', categories: ['gift'] },
    ];
    expect(around(5000, (minor) => verdict({ amount: { minor, currency: 'JPY' } }, { amounts }).tier)).toEqual([
      3, 4, 4,
    ]);
    expect(around(1500, (minor) => verdict({ amount: { minor, currency: 'KWD' } }, { amounts }).tier)).toEqual([
      3, 4, 4,
    ]);
    expect(
      around(500, (minor) => verdict({ amount: usd(minor) }, { amounts }, toolOf('write', { category: 'gift' })).tier),
    ).toEqual([3, 4, 4]);
    expect(verdict({ amount: usd(500) }, { amounts }).tier).toBe(3);
    expect(verdict({ amount: { minor: 1, currency: 'EUR' } })).toMatchObject({ tier: 4, reauth: true });
  });

  it('match amount_over and amount_up_to', () => {
    const outcomes = (rule: object) =>
      around(2000, (minor) => verdict({ amount: usd(minor) }, { rules: [{ id: 'r', ...rule }] }).outcome);
    expect(outcomes({ match: { amount_over: '20.00 USD' }, action: 'deny' })).toEqual(['confirm', 'confirm', 'deny']);
    expect(outcomes({ match: { amount_up_to: '20.00 USD' }, action: 'allow' })).toEqual(['allow', 'allow', 'confirm']);
  });

  it('escalate a refund above 200.00 USD', () => {
    const refund = toolOf('irreversible', { category: 'refund' });
    expect(around(20_000, (minor) => verdict({ amount: usd(minor) }, {}, refund).flags.length)).toEqual([0, 0, 1]);
  });

  it('do not pass a denying limit by being in a currency whose own limit only escalates', () => {
    const outcome = (on_exceed: 'deny' | 'escalate') => {
      const limits = [
        { id: 'usd', max_amount: '9.00 USD' },
        { id: 'eur', max_amount: '9.00 EUR', on_exceed },
      ];
      return verdict({ amount: { minor: 100, currency: 'EUR' } }, { limits }).outcome;
    };
    expect([outcome('escalate'), outcome('deny')]).toEqual(['deny', 'confirm']);
  });

  it('are unusual from 3 times the mean of 3 or more', () => {
    expect(
      around(3000, (minor) => unusualAmountFlag(policyOf(), { amount: usd(minor) }, [500, 1000, 1500]).length),
    ).toEqual([0, 1, 1]);
    expect(
      around(3, (count) => unusualAmountFlag(policyOf(), { amount: usd(9000) }, Array(count).fill(1000)).length),
    ).toEqual([0, 1, 1]);
    expect(
      around(3000, (minor) => unusualAmountFlag(policyOf(), { amount: usd(minor), usualAmount: usd(1000) }, []).length),
    ).toEqual([0, 1, 1]);
  });
});

describe('counts', () => {
  it('make more than 10 distinct recipients tier 4', () => {
    const recipients = (count: number) => [
      ...Array.from({ length: count }, (_, i) => `p${i}@example.com`),
      'Pat <P0@EXAMPLE.com>',
    ];
    expect(around(10, (count) => verdict({ recipients: recipients(count), external: true }).tier)).toEqual([3, 3, 4]);
  });

  it.each([
    ['email', 10],
    ['purchase', 1],
    ['calendar', 5],
    ['refund', 5],
  ])('deny a call of the category %s after %i', (category, max) => {
    const call = proposal(toolOf('write', { category }), {});
    const outcome = (used: number) => {
      const usage = new Map(demandsOf(policyOf(), call).map(({ key }) => [key, { used, roomAt: null }]));
      return judge(policyOf(), call, { ...BLANK_STATE, usage }).outcome;
    };
    expect(around(max, outcome)).toEqual(['allow', 'deny', 'deny']);
  });

  it('warn of rubber-stamping from 20 quick approvals', () => {
    const warns = (count: number, took_ms: number, rejected = 0) => {
      const answers = Array.from({ length: count }, (_, i) => ({
        request: `r${i}`,
        person: 'ann',
        tool: 'pay',
        approved: Number(i >= rejected),
        at: 0,
        took_ms,
      }));
      return gateHealthOf(answers, 0).approvers[0]?.warning !== null;
    };
    expect(around(20, (count) => warns(count, 1000))).toEqual([false, true, true]);
    expect(around(5000, (ms) => warns(20, ms))).toEqual([true, false, false]);
    expect(around(5, (rejected) => warns(100, 1000, rejected))).toEqual([true, true, false]);
  });
});

describe('times', () => {
  const at = (bench: ReturnType<typeof taskFor>, now: number) => Object.assign(bench, { now });
  const stateAt = (bench: ReturnType<typeof taskFor>, now: number) => (at(bench, now).drive(), bench.state());
  const approved = (facts: Facts, more = {}) => {
    const bench = taskFor(send, facts);
    expect(bench.approve(more, { ...ANN, authenticatedAt: 0 })).toBeUndefined();
    return bench;
  };

  it('stage a tier-2 step for 5 seconds, and an irreversible one for 5 minutes', () => {
    expect(around(5000, (now) => stateAt(taskFor(write, {}), now))).toEqual(['staged', 'applying', 'applying']);
    expect(around(5 * MINUTE, (now) => stateAt(approved({}), now))).toEqual(['staged', 'applying', 'applying']);
  });

  it('hold a released step through its 10 minutes of cooling-off', () => {
    const released = () => {
      const bench = approved({ amount: usd(60_000) }, { phrase: '$600' });
      expect(bench.send({ type: 'release', step: 'step_1' }, ANN)).toBeUndefined();
      return bench;
    };
    expect(around(10 * MINUTE, (now) => stateAt(released(), now))).toEqual(['staged', 'applying', 'applying']);
  });

  it('expire a request after 24 hours, and an approval that waited as long beyond its window', () => {
    expect(around(DAY, (now) => at(taskFor(send, {}), now).approve())).toEqual([undefined, 'expired', 'expired']);
    expect(around(DAY + 5 * MINUTE, (now) => stateAt(approved({}), now))).toEqual([
      'applying',
      'applying',
      'awaiting_confirmation',
    ]);
  });

  it('accept an authentication of the last 5 minutes', () => {
    const approveAt = (now: number) =>
      at(taskFor(send, { amount: usd(60_000) }), now).approve({ phrase: '600.00' }, { ...ANN, authenticatedAt: 0 });
    expect(around(5 * MINUTE, approveAt)).toEqual([undefined, undefined, 'reauth_required']);
  });

  it('offer undo for 7 days', () => {
    const undoAt = (now: number) => {
      const bench = taskFor(write, {}, { policy: { soft_window: '0s' } });
      const claim = { index: 0, phase: 'apply', claimedAt: bench.now } as const;
      bench.send({
        type: 'record',
        dispatch: bench.task.dispatch - 1,
        claim,
        ended: { outcome: 'returned', result: null },
      });
      return at(bench, now).send({ type: 'undo' }, ANN);
    };
    expect(around(7 * DAY, undoAt)).toEqual([undefined, 'not_undoable', 'not_undoable']);
  });

  it.each([
    [30, 'email'],
    [60, 'booking'],
  ])('give a call %i seconds in the category %s, and its worker a moment to record it', (seconds, category) => {
    const syncedAt = (now: number) => {
      const bench = taskFor(toolOf('write', { category }), {}, { policy: { soft_window: '0s' } });
      at(bench, now).send({ type: 'sync', dispatch: 0 });
      return bench.state();
    };
    expect(around(seconds * 1000 + RECORDING_MS, syncedAt)).toEqual(['applying', 'unknown', 'unknown']);
  });

  it('believe "absent" only a minute after the deadline', () => {
    const askedAt = (now: number) => {
      const bench = taskFor(
        toolOf('write', { reconcile: () => ({ outcome: 'absent' }) }),
        {},
        { policy: { soft_window: '0s' } },
      );
      bench.send({ type: 'lost', dispatch: bench.task.dispatch - 1 });
      at(bench, now).send({
        type: 'settle',
        dispatch: bench.task.dispatch,
        askedAt: now,
        found: { outcome: 'absent' },
      });
      return bench.state();
    };
    expect(around(30_000 + MINUTE, askedAt)).toEqual(['unknown', 'failed', 'failed']);
  });

  it('let a grant last 30 days', () => {
    expect(around(30 * DAY, (ms) => checkTerms({ scope: { paths: ['a/*'] }, expires_in: `${ms}ms` }).ok)).toEqual([
      true,
      true,
      false,
    ]);
  });
});

it.each([
  ['external', 3],
  ['shared', 3],
  ['bulk', 4],
  ['permanent', 4],
  ['contractual', 4],
  ['disclosesPii', 4],
])('makes a call that is %s tier %i', (fact, tier) => {
  expect([true, false].map((value) => verdict({ [fact]: value }).tier)).toEqual([tier, 2]);
});
