// What the server says that each action would lead to, beside what then happens.
import { expect, test } from 'vitest';
import type { Offer, Outlook } from '../../core/api/outlook.ts';
import { offerFor, rollbackChoice, waysOf } from '../../core/view/offers.ts';
import { requestSummary } from '../../core/view/summary.ts';
import type { Plan } from '../../index.ts';
import { switchBreaker } from '../../ledger/policy/breakers.ts';
import { listRequests } from '../../ledger/tasks/list-requests.ts';
import { loadRequest } from '../../ledger/tasks/requests.ts';
import { ANN } from '../policy/pure.ts';
import { each, over, play } from '../support/rig.ts';
import { step } from '../support/world.ts';

const person = (id: string, ...roles: string[]) => ({ ...ANN, id, roles });
const said = (outlook: Outlook, action: Offer['action']) => offerFor(outlook, action)?.leads_to.join(' ');
const actions = ({ open }: Outlook) => [...new Set(open.map(({ action }) => action))];

const chain = { steps: [step('write', 'a'), step('send', 'b', { needs: ['a'] }), step('write', 'c')] };
async function inDoubt() {
  const rig = await play(chain, { script: { 'send b': 'throw' } });
  await rig.answer({ action: 'approve' });
  return rig;
}

test('an outlook changes nothing', async () => {
  const rig = await play(chain);
  const before = await rig.view();
  expect(actions(await rig.outlook())).toEqual(['approve', 'reject', 'edit', 'reveal', 'cancel']);
  await rig.drive();
  expect(await rig.view()).toEqual(before);
  expect(rig.effects()).toEqual(['write a']);
});

test('"it did not happen" says that it rolls back', async () => {
  const rig = await inDoubt();
  const outlook = await rig.outlook();
  expect(said(outlook, 'applied')).toBe(
    'Counts as done: step 2 (Send b). The plan goes on with: step 3 (A test tool).',
  );
  expect(said(outlook, 'not_applied')).toContain('Will not run: step 3 (A test tool). Is rolled back: step 1');
  await rig.answer({ action: 'not_applied' });
  expect(rig.effects()).toEqual(['write a', 'undo a']);
});

test('"it did happen" does not promise that a cancelled task goes on', async () => {
  const rig = await inDoubt();
  await rig.tell({ type: 'cancel' });
  const outlook = await rig.outlook();
  expect(said(outlook, 'applied')).toMatch(/^Counts as done: .* Still stands: .* The task ends as stopped\.$/);
  expect(waysOf(outlook, 'cancel')).toMatchObject([{ rollback: true, undoes: ['a'] }]);
  expect(said(outlook, 'cancel')).toContain('Rolled back or not, depending on');
  await rig.answer({ action: 'applied' });
  expect([(await rig.view()).status, rig.effects()]).toEqual(['stopped', ['write a']]);
});

test('rejecting an optional step says that the plan goes on, and without which steps', async () => {
  const steps = [
    step('write', 'a'),
    step('send', 'b', { optional: true }),
    step('write', 'c'),
    step('write', 'd', { needs: ['b'] }),
  ];
  const rig = await play({ steps });
  const choice = rollbackChoice(waysOf(await rig.outlook(), 'reject'));
  expect(choice).toMatchObject({
    label: 'Also stop the task, and roll back what was done',
    off: {
      stops: false,
      leads_to: [
        'Will not run: step 2 (Send b), step 4 (A test tool).',
        'The plan goes on with: step 3 (A test tool).',
      ],
    },
    on: { stops: true, rollback: true, undoes: ['a'] },
  });
  await rig.answer({ action: 'reject' });
  expect(rig.effects()).toEqual(['write a', 'write c']);
});

test('a reason is a way of its own only where a planner would act on it', async () => {
  const planner = { plan: () => ({ plan: { steps: [step('send', 'b')] } }) };
  const rig = await play('Send b', { planner });
  const outlook = await rig.outlook();
  expect(said(outlook, 'reject')).toContain('The task ends as stopped.');
  expect(waysOf(outlook, 'reject', true)[0]?.leads_to.join(' ')).toContain('The planner is asked for another plan');
  expect((await (await play(chain)).outlook()).open.filter(({ with_reason }) => with_reason)).toEqual([]);
});

test('each person is offered what the server would take from them, and is told why not the rest', async () => {
  const rules = [{ id: 'two', match: { tools: ['send'] }, approvers: [{ role: 'approver' }, { role: 'security' }] }];
  const rig = await play(chain, { policy: { rules, cancel_window: '30s' } });
  const [auditor, security] = [person('aud', 'auditor'), person('sid', 'security')];
  expect(actions(await rig.outlook(auditor))).toEqual([]);
  expect((await rig.outlook(security)).closed).toMatchObject([
    { action: 'approve', code: 'forbidden' },
    { action: 'reveal' },
  ]);
  expect(said(await rig.outlook(), 'approve')).toContain(
    'nothing runs yet. It needs 1 more person with the role security.',
  );
  await rig.answer({ action: 'approve' });
  expect((await rig.outlook()).closed).toMatchObject([{ action: 'approve', code: 'already_decided' }]);
  expect(said(await rig.outlook(security), 'approve')).toContain('Runs in 30s, unless it is cancelled: step 2');
  await rig.answer({ action: 'approve' }, security);
  expect(actions(await rig.outlook())).toEqual(['release', 'cancel']);
  expect((await rig.outlook(auditor)).closed.map(({ action }) => action)).toEqual(['release', 'cancel']);
});

test('an overdue request takes no decision, though no worker has recorded its expiry', async () => {
  const rig = await play(chain, { policy: { requests_expire: '1s' } });
  await expect.poll(async () => (await rig.outlook()).request).toBeNull();
  expect(actions(await rig.outlook())).toEqual(['undo']);
});

test('an undo warns of the standing steps that need what it takes back', async () => {
  const rig = await play(chain);
  await rig.answer({ action: 'approve' });
  const warnings = async (steps: string[]) => offerFor(await rig.outlook(ANN, { steps }), 'undo')?.warnings;
  expect(await warnings(['c'])).toEqual([]);
  expect(await warnings(['a'])).toEqual([
    'What step 2 (Send b) did would still stand, and it needs step 1 (A test tool).',
  ]);
});

test("an answer about some of a set's items is worked out for those", async () => {
  const plan = { steps: [over('z a b', [each('write')], { max_failures: 1, concurrency: 3 })] };
  const rig = await play(plan, { script: { 'write a': 'throw', 'write b': 'throw' } });
  expect((await rig.request()).set?.count).toBe(2);
  expect(offerFor(await rig.outlook(), 'not_applied')?.leads_to[0]).toContain('2 items of step 1 (all)');
  const one = said(await rig.outlook(ANN, { items: ['a'] }), 'not_applied');
  expect(one).toMatch(/^Counts as failed, and is not sent again: 1 item .* Another request then opens/);
});

test.each([
  ['a list', { id: 'all', for_each: { $ref: 'w.data.rows' }, key: 'name', steps: [each('write')] }],
  ['a time', { id: 'then', wait: { until: { $ref: 'w.data.at' } } }],
  ['a condition', step('write', 'c', { when: { ref: 'w.data.at', not_equals: null } })],
])('no failure is foretold for %s that comes from data which has yet to be given', async (_, later) => {
  const rig = await play({ steps: [step('write', 'a'), { id: 'w', wait: { event: 'news' } }, later] } as Plan);
  expect(offerFor(await rig.outlook(), 'send_event')).toMatchObject({
    stops: false,
    undoes: [],
    leads_to: expect.arrayContaining(['Which steps run next depends on the values that you give.']),
  });
});

test('an event whose data a later step needs can be sent, and its sender is told to bring that', async () => {
  const later = step('write', 'b', { parameters: { name: { $ref: 'w.data.name' } } });
  const rig = await play({ steps: [step('write', 'a'), { id: 'w', wait: { event: 'news' } }, later] });
  expect(offerFor(await rig.outlook(), 'send_event')).toMatchObject({
    stops: false,
    undoes: [],
    data: '{"name": …}',
    leads_to: [`The plan reads {"name": …} of the event's data.`, 'It goes on with the values that you give.'],
  });
});

test('nothing is said to run now that a limit, a breaker or its own condition holds back', async () => {
  const limits = [{ id: 'slow', tools: ['send'], per: 'user', window: '1d', max_calls: 1, on_exceed: 'wait' } as const];
  const breakers = [{ id: 'mail', tools: ['send'], window: '5m', max_failures: 3 }];
  const never = step('write', 'c', { when: { ref: 'r.name', equals: 'other' } });
  const rig = await play({ steps: [step('read', 'r'), step('send', 'b'), never] }, { policy: { limits, breakers } });
  expect(said(await rig.outlook(), 'approve')).toBe('Runs as soon as its limits have room: step 2 (Send b).');
  await switchBreaker(rig.ledger, rig.ledger.settings.policy.breakers[0]!, true, ANN);
  expect(said(await rig.outlook(), 'approve')).toBe(
    'Is cleared to run: step 2 (Send b). But the task is halted until an operator resets the breaker mail.',
  );
});

test('an approval that carries an edit is refused, and a settled form repeats no secret', async () => {
  const schema = { type: 'object', properties: { password: { type: 'string' }, again: { type: 'string' } } };
  const rig = await play({
    steps: [{ id: 'q', tool: 'ask', parameters: { question: 'Which?', schema } }, step('send', 'b')],
  });
  const { id } = await rig.request();
  await rig.answer({ action: 'answer', answer: { password: 'hunter22', again: 'hunter22' } });
  const settled = await rig.ledger.database.read(({ db }) => loadRequest(rig.ledger, db, id));
  expect(settled?.decision?.answer).toBe('password: [masked:secret], again: [masked:secret]');
  expect(await rig.answer({ action: 'approve', parameters: { name: 'c' } })).toBe('invalid_decision');
  expect(rig.effects()).toEqual([]);
});

test('an answer for some of the undos that failed does not promise the rest of the rollback', async () => {
  const plan = { steps: [step('write', 'first'), over('a b', [each('write')]), step('write', 'last')] };
  const rig = await play(plan, { script: { 'write last': 'refuse', 'undo a': 'refuse', 'undo b': 'refuse' } });
  expect(said(await rig.outlook(), 'retry')).toContain('Is rolled back: step 1');
  for (const action of ['retry', 'fixed'] as const)
    expect(said(await rig.outlook(ANN, { items: ['a'] }), action)).toMatch(
      /only once no failed undo is left: step 1 .* Another request then opens/,
    );
  await rig.answer({ action: 'retry', items: ['a'] });
  expect([(await rig.request()).kind, rig.effects().includes('undo first')]).toEqual(['undo_failed', false]);
});

test('the rest of a set is judged as a new request, which names who left what out', async () => {
  const rules = [{ id: 'two', match: { tools: ['send'] }, approvers: { quorum: 2 } }];
  const rig = await play({ steps: [over('a b c', [each('send')])] }, { policy: { rules } });
  await rig.answer({ action: 'approve' });
  const bob = person('bob', 'approver');
  expect(said(await rig.outlook(bob), 'approve')).toContain('Runs now: 3 items');
  for (const viewer of [ANN, bob])
    expect(said(await rig.outlook(viewer, { items: ['a'] }), 'approve')).toContain('It needs 1 more person.');
  await expect(rig.outlook(bob, { items: ['z'] })).rejects.toThrow('names no item of this request');
  await rig.answer({ action: 'edit', leave_out: ['a'] }, bob);
  expect((await rig.request()).why).toContain('Left out by bob: a.');
});

const SCENES = {
  'a confirmation': () => play({ ...chain, on_stop: 'rollback' }),
  'an unknown outcome': inDoubt,
  async 'a failure'() {
    const rig = await play({ ...chain, on_failure: 'ask' }, { script: { 'send b': 'refuse' } });
    await rig.answer({ action: 'approve' });
    return rig;
  },
  async 'a step that an irreversible one rests on'() {
    const rig = await play({ steps: [...chain.steps, step('send', 'd')] });
    await rig.answer({ action: 'approve' });
    return rig;
  },
};

test.each(Object.entries(SCENES))('at %s, each action undoes exactly the steps that it said', async (_, scene) => {
  const { open } = await (await scene()).outlook();
  const tried = open.filter(({ action }) => action !== 'reveal' && action !== 'edit');
  expect(tried.length).toBeGreaterThan(2);
  for (const { action, rollback, undoes, stops } of tried) {
    const rig = await scene();
    expect(
      await (action === 'cancel'
        ? rig.tell({ type: 'cancel', rollback })
        : rig.answer({ action: action as 'reject', rollback })),
    ).toBeUndefined();
    if ((await rig.view()).request?.kind === 'unknown_outcome') await rig.answer({ action: 'not_applied' });
    const { plan, status } = await rig.view();
    const undone = plan.steps.filter((one) => one.status === 'undone').map(({ id }) => id);
    expect([action, undone, status === 'stopped' || status === 'failed']).toEqual([action, undoes, stops]);
  }
});

test('a request whose content is stored apart has a summary, with its amount, and an outlook', async () => {
  const rig = await play({ steps: [step('pay', 'a', { parameters: { cents: 700, note: 'Long. '.repeat(10_000) } })] });
  rig.ledger.cache.clear();
  const reader = { actor: ANN, policy: rig.ledger.settings.policy };
  const { items } = await listRequests(rig.ledger, { limit: 5, viewer: undefined }, (request, now) =>
    requestSummary(request, now, reader),
  );
  expect(items).toMatchObject([{ summary: 'Send a', amount: '7.00 USD', obstacle: null }]);
  expect(said(await rig.outlook(), 'approve')).toBe('Runs now: step 1 (Send a).');
});
