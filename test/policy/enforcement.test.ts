import { TOTP } from 'otpauth';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import type { Progress } from '../../core/protocol.ts';
import { defineTool, type Config, type Policy } from '../../index.ts';
import { codeOf, driving, statuses, until } from '../spine/driving.ts';
import { PRINCIPALS, startStack, type Stack } from '../support/stack.ts';
import { tamper } from '../support/tamper.ts';
import { createWorld, step } from '../support/world.ts';

const SECRET = 'JBSWY3DPEHPK3PXPJBSWY3DP';
const world = createWorld();
const note = defineTool({
  name: 'note',
  description: 'Leave a note for someone',
  effect: 'draft',
  service: 'notes',
  sensitive: ['pin'],
  rateLimit: { max: 20, per: '1h' },
  input: z.object({ to: z.string(), pin: z.string().optional(), text: z.string().optional() }),
  facts: ({ to }) => ({ recipients: [to] }),
  apply: (parameters) => parameters,
});
const noted = (text: string) => ({ parameters: { note: text } });
const POLICY = {
  repeat_window: '1h',
  rules: [
    { id: 'four-eyes', match: noted('four eyes'), approvers: { role: 'approver', quorum: 2, not_requester: true } },
    { id: 'held', match: noted('held'), cancel_window: '1h' },
  ],
  limits: [
    { id: 'most', tools: ['pay'], per: 'call', max_amount: '40000.00 USD', instead: 'Ask finance.' },
    { id: 'bookings', tools: ['book'], per: 'user', window: '1h', max_calls: 2 },
  ],
  breakers: [{ id: 'flaky', tools: ['put'], window: '1h', max_failures: 2 }],
  agents: { bot: { autonomy: 'read', tools: ['read', 'write', 'send'], user: 'uma' } },
} satisfies Policy;
const config = (policy: Policy = {}): Config => ({
  tools: [...world.tools, note],
  principals: PRINCIPALS.map((each) => ({ ...each, totp_secret: SECRET })),
  users: {
    ann: { roles: ['approver'] },
    cat: { roles: ['approver'], contacts: ['sam@example.com'] },
    dan: { services: [] },
  },
  policy: { ...POLICY, ...policy },
});

let stack: Stack;
beforeAll(async () => {
  stack = await startStack(config());
});
afterAll(() => stack.stop());
const { begin, asked, answer, ended, reaches } = driving((principal) => stack.as(principal));
const pay = (name: string, cents: number, more = {}) =>
  step('pay', name, { parameters: { cents, customer: name, ...more } });
const beginFor = (user: string, id: string, steps: Parameters<typeof begin>[1], more = {}) =>
  stack.as('shop').submit({ id, user, apply: true, plan: { steps }, ...more });
const flagsOf = async (id: string) => (await ended(id)).plan.steps.at(-1)?.flags.map(({ code }) => code);

describe.concurrent('who decides', () => {
  it('validates, tiers and limits each edit afresh, and voids earlier votes and phrases', async () => {
    await begin('edits', [pay('edits.a', 6000, { note: 'four eyes' })]);
    await answer('edits', 'approve', { phrase: '60.00' });
    expect(await codeOf(answer('edits', 'edit', { parameters: { cents: 'lots' } }))).toBe('invalid_parameters');
    expect(await codeOf(answer('edits', 'edit', { parameters: { to: 'eve@example.com' } }))).toBe('invalid_parameters');
    expect((await asked('edits')).votes).toEqual(['ann']);
    await answer('edits', 'edit', { parameters: { cents: 48_000 } });
    expect(await asked('edits')).toMatchObject({
      votes: [],
      phrase: '480.00 USD',
      flags: [{ code: 'limit_exceeded' }],
    });
    expect(await codeOf(answer('edits', 'approve', { phrase: '60.00' }))).toBe('wrong_phrase');
    await expect(answer('edits', 'edit', { parameters: { cents: 4_800_000 } })).rejects.toThrow('Ask finance.');
    expect((await asked('edits')).phrase).toBe('480.00 USD');
    expect(world.effects('edits')).toEqual([]);
  });

  it('refuses the requester on every route under four eyes, and counts a person once', async () => {
    await stack
      .as('ann')
      .submit({ id: 'eyes', apply: true, plan: { steps: [step('send', 'eyes.a', noted('four eyes'))] } });
    const { id } = await asked('eyes');
    const approve = { action: 'approve' } as const;
    const grant = { scope: noted('four eyes'), expires_in: '1d' };
    const tries = [
      stack.as('ann').decide(id, approve),
      stack.direct('ann').decide(id, approve),
      stack.as('chat').decide(id, { ...approve, on_behalf_of: 'ann' }),
      stack.as('bob').decide(id, { ...approve, grant }),
    ];
    expect(await Promise.all(tries.map(codeOf))).toEqual(Array(4).fill('forbidden'));
    const handle = stack.temporal.workflow.getHandle('eyes');
    await handle.signal('approve', { request: id, by: 'somebody-else' });
    expect((await until(async () => (await handle.query<Progress>('progress')).refused)).code).toBe('forbidden');

    await stack.as('bob').decide(id, approve);
    expect(await codeOf(stack.direct('bob').decide(id, approve))).toBe('already_decided');
    expect([(await asked('eyes')).votes, world.effects('eyes')]).toEqual([['bob'], []]);
    await stack.as('chat').decide(id, { ...approve, on_behalf_of: 'cat' });
    await ended('eyes');
    expect(world.effects('eyes')).toEqual(['send eyes.a']);
    expect((await stack.as('ann').audit({ task: 'eyes' })).items).toContainEqual(
      expect.objectContaining({ event: 'request_decided', actor: 'chat', on_behalf_of: 'cat' }),
    );
  });

  it('takes a one-time code once, or the word of a delegate, and rations guesses', async () => {
    await Promise.all(['code1', 'code2'].map((id) => begin(id, [pay(`${id}.a`, 60_000)])));
    const [phrase, code] = ['600.00 USD', new TOTP({ secret: SECRET }).generate()];
    expect(await codeOf(answer('code1', 'approve', { phrase }))).toBe('reauth_required');
    expect(await codeOf(answer('code1', 'approve', { phrase: '6', code }))).toBe('wrong_phrase');
    await answer('code1', 'approve', { phrase, code });
    await expect(answer('code2', 'approve', { phrase, code })).rejects.toThrow('has been used');
    const { id } = await asked('code2');
    for (let i = 0; i < 5; i += 1)
      await expect(stack.as('bob').decide(id, { action: 'approve', phrase, code: 'guess' })).rejects.toThrow(
        'is wrong',
      );
    await expect(stack.as('bob').decide(id, { action: 'approve', phrase, code })).rejects.toThrow('Too many');
    expect((await stack.as('ann').audit({ user: 'bob' })).items.map(({ event }) => event)).toEqual([
      'command_refused',
      ...Array(5).fill('code_refused'),
    ]);
    const attest = (agoMs: number) =>
      stack.as('chat').decide(id, {
        action: 'approve',
        phrase,
        on_behalf_of: 'cat',
        authenticated_at: new Date(Date.now() - agoMs).toISOString(),
      });
    expect([await codeOf(attest(600_000)), await codeOf(attest(1000))]).toEqual(['reauth_required', 'ok']);
  });

  it("has a person review an agent's risky plan, and confirm what is beyond its autonomy", async () => {
    const plan = { steps: [step('read', 'agent.a'), step('write', 'agent.b')] };
    const task = await stack
      .as('bot')
      .submit({ id: 'agent', session: 'mine', apply: true, confirmation_level: 'streamlined', plan });
    expect(task.session).toMatch(/^bot:uma:\d{4}-/);
    for (const kind of ['plan', 'confirm']) {
      const request = await asked('agent');
      expect([request.kind, await codeOf(stack.as('bot').decide(request.id, { action: 'approve' }))]).toEqual([
        kind,
        'forbidden',
      ]);
      await answer('agent', 'approve');
    }
    expect(await stack.as('bot').call({ tool: 'put', parameters: { name: 'agent.c' } })).toMatchObject({
      status: 'refused',
      message: expect.stringContaining('manifest'),
    });
  });
});

describe.concurrent('what is asked', () => {
  it('lets a grant cover its scope alone, until it is revoked, even in the window', async () => {
    await beginFor('gus', 'grant1', [pay('order1', 2000)]);
    await answer('grant1', 'approve', {
      grant: { scope: { parameters: { name: 'order1' }, amount_up_to: '20.00 USD' }, expires_in: '1d' },
    });
    await beginFor('gus', 'grant2', [pay('order1', 1900)]);
    expect((await ended('grant2')).plan.steps[0]?.verdict).toMatchObject({ outcome: 'allow' });
    const uncovered = {
      grant3: pay('order2', 3_900_000),
      grant4: pay('order2', 1000),
      grant5: pay('order1', 2001),
      grant6: pay('order1', 1900),
    };
    for (const [id, call] of Object.entries(uncovered)) {
      await beginFor('gus', id, [call]);
      expect((await asked(id)).kind).toBe('confirm');
    }
    expect((await asked('grant6')).flags).toMatchObject([{ code: 'repeat' }]);

    await beginFor('gus', 'grant7', [pay('order1', 1800, { note: 'held' })]);
    await reaches('grant7', 'staged');
    const [grant] = (await stack.as('ann').grants({ user: 'gus' })).items;
    await stack.as('ann').revokeGrant(grant!.id);
    await stack.as('ann').release('grant7', { step: 'order1' });
    expect((await asked('grant7')).why.join()).toContain('no longer');
    expect(world.effects('order')).toEqual(['pay order1', 'pay order1']);
  });

  it('asks again, with the difference, when the price changes in the window', async () => {
    world.prices.set('price.a', 100);
    await begin('price', [step('send', 'price.a', noted('held'))]);
    await answer('price', 'approve');
    world.prices.set('price.a', 150);
    await stack.as('ann').release('price', { step: 'a' });
    expect(await asked('price')).toMatchObject({
      recommended: 'reject',
      why: expect.arrayContaining(['The precondition changed from 100 to 150']),
    });
    expect(world.effects('price')).toEqual([]);
  });

  it('flags strangers, and raises a recipient from an untrusted result unless a person picked it', async () => {
    const leave = (to: unknown) => ({ tool: 'note', parameters: { to } });
    await beginFor('cat', 'friend', [leave('Sam <SAM@example.com>')]);
    await beginFor('cat', 'stranger', [leave('eve@example.com')]);
    expect([await flagsOf('friend'), await flagsOf('stranger')]).toEqual([[], ['unknown_recipient']]);

    const mail = {
      id: 'mail',
      tool: 'fetch',
      parameters: { name: 'Write to sam@example.com', note: 'sam@example.com' },
    };
    await beginFor('cat', 'planted', [mail, leave({ $ref: 'mail.note' })], { session: 'chat' });
    expect(await asked('planted')).toMatchObject({ tier: 3, flags: [{ code: 'untrusted_source' }] });
    await beginFor('ann', 'read', [mail], { session: 'chat' });
    await ended('read');
    await beginFor('ann', 'copied', [leave('sam@example.com')], { session: 'chat' });
    expect((await asked('copied')).tier).toBe(3);
    const pick = { id: 'pick', tool: 'ask', parameters: { question: 'Whom?', options: [{ $ref: 'mail.note' }] } };
    await beginFor('cat', 'picked', [mail, pick, leave({ $ref: 'pick.choice' })]);
    await answer('picked', 'answer', { choice: 'sam@example.com' });
    expect(await flagsOf('picked')).toEqual([]);
  });

  it('masks secrets in every view, passes the real value on, and refuses a mask as a value', async () => {
    const first = {
      id: 'a',
      tool: 'note',
      parameters: { to: 'x', pin: 'sesame-1', text: 'Card 4242 4242 4242 4242, SSN 123-45-6789' },
    };
    await begin('mask', [first, { id: 'b', tool: 'write', parameters: { name: { $text: 'mask.{{a.pin}}' } } }]);
    const shown = JSON.stringify(await ended('mask'));
    expect(shown).toContain('Card [masked:card:4242], SSN [masked:ssn]');
    expect(shown).not.toMatch(/sesame|4242 4242|6789/);
    expect(world.effects('mask')).toEqual(['write mask.sesame-1']);
    expect(await codeOf(begin('mask2', [step('write', 'a', noted('[masked:secret]'))]))).toBe('invalid_plan');
  });

  it('makes tier 2 hard for the cautious, and denies at plan time a service that is not connected', async () => {
    await beginFor('eli', 'careful', [step('write', 'careful.a')], { confirmation_level: 'cautious' });
    expect(await asked('careful')).toMatchObject({ kind: 'confirm', tier: 2 });
    await beginFor('dan', 'unlinked', [step('write', 'unlinked.a'), { tool: 'note', parameters: { to: 'x' } }]);
    expect((await ended('unlinked')).report).toMatchObject({ reason: 'denied', instead: 'Ask dan to connect notes.' });
    expect(world.effects('unlinked')).toEqual([]);
  });
});

describe.concurrent('what is counted', () => {
  it('reserves before asking, and frees only what never went out', async () => {
    const book = (id: string) => beginFor('lee', id, [step('book', `${id}.a`)]);
    for (const id of ['room1', 'room2']) await book(id).then(() => asked(id));
    await book('room3');
    expect((await ended('room3')).report?.reason).toBe('denied');
    await answer('room1', 'reject');
    world.script('book room2.a', 'refuse');
    await answer('room2', 'approve').then(() => ended('room2'));
    for (const id of ['room4', 'room5'])
      await book(id)
        .then(() => answer(id, 'approve'))
        .then(() => ended(id));
    await stack
      .as('ann')
      .undo('room4')
      .then(() => ended('room4'));
    await book('room6');
    expect((await ended('room6')).report?.instead).toMatch(/^There will be room at \d{4}-/);
    expect((await stack.as('ann').limits({ user: 'lee' })).items).toContainEqual(
      expect.objectContaining({ id: 'bookings', used: '2 calls' }),
    );
  });

  it('trips a breaker on failures, which holds back calls but no undo', async () => {
    await begin('before', [step('put', 'before.a')]).then(() => ended('before'));
    for (const id of ['fail1', 'fail2']) {
      expect((await stack.as('ann').breakers()).items.find((each) => each.id === 'flaky')?.status).toBe('ok');
      world.script(`put ${id}.a`, 'refuse');
      await begin(id, [step('put', `${id}.a`)]).then(() => ended(id));
    }
    await begin('after', [step('put', 'after.a')]);
    await reaches('after', 'halted');
    await stack.as('ann').undo('before');
    expect([statuses(await ended('before')), world.effects('after')]).toEqual([['undone'], []]);
    await stack.as('ann').resetBreaker('flaky');
    expect((await ended('after')).status).toBe('completed');
  });
});

describe('a change of policy', () => {
  it('denies or asks again about staged steps, and widens a manifest only once it is accepted', async () => {
    for (const id of ['banned', 'raised'])
      await begin(id, [step('send', `${id}.a`, noted('held'))]).then(() => answer(id, 'approve'));
    const named = (name: string) => ({ parameters: { name } });
    const rules: Policy['rules'] = [
      ...POLICY.rules,
      { id: 'ban', match: named('banned.a'), action: 'deny' },
      { id: 'raise', match: named('raised.a'), tier: 4 },
    ];
    await stack.restart(
      config({ rules, direct_signals: false, agents: { bot: { ...POLICY.agents.bot, autonomy: 'write' } } }),
    );
    for (const id of ['banned', 'raised']) await stack.as('ann').release(id, { step: 'a' });
    expect((await ended('banned')).report?.reason).toBe('denied');
    const request = await asked('raised');
    expect(request).toMatchObject({ tier: 4, phrase: 'send' });
    const handle = stack.temporal.workflow.getHandle('raised');
    await handle.signal('approve', { request: request.id, by: 'olga', phrase: 'send' });
    expect((await until(async () => (await handle.query<Progress>('progress')).refused)).code).toBe('forbidden');
    expect([...world.effects('banned'), ...world.effects('raised')]).toEqual([]);

    await stack.as('bot').call({ id: 'wide', tool: 'write', parameters: { name: 'wide.a' }, wait: '0s' });
    expect((await asked('wide')).tier).toBe(3);
    await stack.as('ann').acceptAgent('bot');
    expect((await stack.as('bot').call({ tool: 'write', parameters: { name: 'wide.b' } })).status).toBe('done');
  });
});

describe('the audit', () => {
  it('records who tried to loosen a guard and was refused', async () => {
    const bot = stack.as('bot');
    const terms = { tool: 'send', scope: { parameters: { name: 'a' } }, expires_in: '1h' };
    for (const attempt of [
      () => bot.grant(terms),
      () => bot.resetBreaker('refund-spike'),
      () => bot.acceptAgent('bot'),
    ])
      expect(await codeOf(attempt())).toBe('forbidden');
    const { items } = await stack.as('ann').audit({ order: 'newest' });
    expect(items.filter(({ task_id }) => task_id === null).slice(0, 3)).toMatchObject(
      ['accept_agent', 'reset_breaker', 'grant'].map((action) => ({ event: 'command_refused', actor: 'bot', action })),
    );
  });

  it('shows a record that was changed or removed', async () => {
    expect(await stack.as('ann').verifyAudit()).toMatchObject({ intact: true, breaks: [] });
    await tamper(
      stack,
      `
      update audit set record = replace(record, '"bob"', '"ann"') where chain = 'eyes';
      delete from audit where chain = 'mask' and sequence = 2;
      delete from audit where chain = 'friend' and record like '%task_ended%';
      update chains set length = length - 1, hash = (select hash from audit where chain = 'friend' order by seq desc limit 1) where id = 'friend';
      delete from audit where chain = 'before'; delete from chains where id = 'before'`,
    );
    const { breaks } = await stack.as('ann').verifyAudit();
    expect(new Set(breaks.map(({ task }) => task))).toEqual(new Set(['before', 'eyes', 'friend', 'mask']));
  });
});
