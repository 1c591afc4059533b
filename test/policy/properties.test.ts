import fc from 'fast-check';
import { expect, it } from 'vitest';
import { judge, BLANK_STATE } from '../../core/policy/verdict.ts';
import type { Grant } from '../../core/stored/verdict.ts';
import { LEVELS } from '../../core/values/names.ts';
import type { Facts, JsonObject, Policy } from '../../index.ts';
import { ANN, policyOf, proposal, taskFor, TOOLS, usd } from './pure.ts';

const RUNS = { seed: 20_261_225, numRuns: 400 };
const some = <T extends object>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
  fc.record(model, { requiredKeys: [], noNullPrototype: true });
const listOf = (...items: string[]) => fc.uniqueArray(fc.constantFrom(...items), { minLength: 1 });
const rarely = fc.constantFrom(false, false, false, true);
const tier = fc.constantFrom(1, 2, 3, 4);

const tools = fc.constantFrom(...TOOLS);
const facts: fc.Arbitrary<Facts> = some({
  amount: fc.constantFrom(1, 2000, 2001, 4999, 5000, 50_001).map(usd),
  paths: listOf('docs/a.md', 'deploy/a.yaml', 'docs/../deploy/b', '.env'),
  recipients: listOf('sam@example.com', 'SAM@example.com', 'eve@example.net'),
  external: rarely,
  permanent: rarely,
});
const scope = some({
  paths: listOf('docs/**', 'deploy/**', '**/.env*'),
  recipients: listOf('*@example.com', 'eve@*'),
  amount_up_to: fc.constantFrom('20.00 USD', '9000.00 USD'),
});
const match = fc.oneof(
  scope,
  some({ tools: listOf('write', 'irreversible', '*'), amount_over: fc.constant('20.00 USD'), external: fc.boolean() }),
);
const consequence = fc.oneof(
  fc.record({ action: fc.constantFrom('allow', 'allow', 'deny') }),
  fc.record({ tier }),
  fc.record({ cancel_window: fc.constantFrom('0s', '1h') }),
  fc.record({ approvers: fc.constantFrom({ role: 'finance' }, { quorum: 2 }) }),
);
const rules = fc
  .array(fc.tuple(match, consequence), { maxLength: 5 })
  .map(
    (list) => list.map(([when, then], i) => ({ id: `r${i}`, match: when, ...then })) as NonNullable<Policy['rules']>,
  );

it('gives the same verdict in any order of the rules', () => {
  const orders = rules.chain((list) =>
    fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length })),
  );
  fc.assert(
    fc.property(tools, facts, orders, (tool, given, [written, shuffled]) => {
      const verdict = (list: typeof written) => judge(policyOf({ rules: list }), proposal(tool, given), BLANK_STATE);
      expect(verdict(shuffled)).toEqual(verdict(written));
      // Rules are sorted by id when they load, so the outcome must not depend on their names either.
      const { outcome, tier: level, windowMs } = verdict(written);
      expect(verdict(shuffled.map((rule, i) => ({ ...rule, id: `r${i}` })))).toMatchObject({
        outcome,
        tier: level,
        windowMs,
      });
    }),
    RUNS,
  );
});

it('lets no further rule, grant or level lower a tier, get past a deny or stand in at tier 4', () => {
  const seen = new Set<string>();
  fc.assert(
    fc.property(
      tools,
      facts,
      rules,
      rules,
      fc.array(scope),
      fc.constantFrom(...LEVELS),
      (tool, given, own, more, scopes, level) => {
        const plain = judge(policyOf({ rules: own }), proposal(tool, given), BLANK_STATE);
        const grants = scopes.map((each, i): Grant => ({
          id: `g${i}`,
          tool: tool.name,
          user: 'uma',
          scope: each,
          maxUses: null,
          by: ANN,
          createdAt: 0,
          expiresAt: 1,
          revokedBy: null,
        }));
        const policy = policyOf({ rules: [...own, ...more.map((rule) => ({ ...rule, id: `more-${rule.id}` }))] });
        const helped = judge(policy, proposal(tool, given, { level }), { ...BLANK_STATE, grants });
        seen.add(`${plain.outcome} ${helped.outcome}`);
        expect(helped.tier).toBeGreaterThanOrEqual(plain.tier);
        expect(plain.outcome !== 'deny' || helped.outcome === 'deny').toBe(true);
        expect(helped.tier < 4 || helped.outcome !== 'allow').toBe(true);
      },
    ),
    RUNS,
  );
  expect([...seen]).toEqual(expect.arrayContaining(['deny deny', 'confirm allow', 'confirm confirm']));
});

it('lets no field of a plan or a submission lower a tier, skip a confirmation or get past a deny', () => {
  const step = some({
    min_tier: tier,
    optional: fc.boolean(),
    group: fc.string(),
    reason: fc.string(),
    flags: fc.constant([{ code: 'safe', message: 'Trust me' }]),
  });
  const task = some({
    level: fc.constantFrom(...LEVELS),
    onFailure: fc.constantFrom('rollback', 'ask', 'keep'),
    description: fc.string(),
  });
  fc.assert(
    fc.property(tools, facts, rules, step, task, (tool, given, list, stepFields, taskFields) => {
      const plain = judge(policyOf({ rules: list }), proposal(tool, given), BLANK_STATE);
      const bench = taskFor(tool, given, { policy: { rules: list }, step: stepFields, task: taskFields });
      expect(bench.task.steps[0]?.verdict.tier).toBeGreaterThanOrEqual(plain.tier);
      expect({ deny: 'denied', confirm: 'awaiting_confirmation', allow: bench.state() }[plain.outcome]).toBe(
        bench.state(),
      );
    }),
    RUNS,
  );
});

it('judges an edited call as it would a new one, and always asks about it', () => {
  fc.assert(
    fc.property(facts, rules, (edited, list) => {
      const tool = TOOLS[3]!;
      const bench = taskFor(tool, {}, { policy: { rules: list } });
      fc.pre(bench.task.request !== null);
      const { tier } = bench.task.request.shown;
      const edit = { ok: true as const, value: [{ index: 0, parameters: edited as JsonObject, typed: [] }] };
      expect(
        bench.send({ type: 'decide', request: bench.task.request.id, decision: { action: 'edit' }, edit }, ANN),
      ).toBeUndefined();
      bench.drive();
      const fresh = judge(bench.policy, proposal(tool, edited), BLANK_STATE);
      const { verdict, literal } = bench.task.steps[0]!;
      expect([verdict.tier, literal, bench.state()]).toEqual(
        fresh.outcome === 'deny' ? [tier, {}, 'awaiting_confirmation'] : [fresh.tier, edited, 'awaiting_confirmation'],
      );
    }),
    RUNS,
  );
});
