// Nobody approves what they cannot read.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { collect } from '../../core/api/pages.ts';
import { defineTool } from '../../index.ts';
import { codeOf, driving } from '../spine/driving.ts';
import { PRINCIPALS, startStack, type Stack } from '../support/stack.ts';
import { tamper } from '../support/tamper.ts';

const base = { description: 'A test tool', input: z.looseObject({}) };
const tools = [
  defineTool({
    ...base,
    name: 'vault',
    effect: 'read',
    sensitive: ['pin'],
    apply: () => ({ pin: 'hush-1', token: 'guessed-2' }),
  }),
  defineTool({
    ...base,
    name: 'deploy',
    effect: 'irreversible',
    sensitive: ['seed'],
    preview: ({ script }) => ({ summary: 'Deploy', diff: typeof script === 'string' ? script : undefined }),
    apply: () => null,
  }),
];
const principals = [
  ...PRINCIPALS,
  { id: 'otto', kind: 'person' as const, roles: ['operator', 'auditor'], token: 'token-of-otto' },
];

let stack: Stack;
beforeAll(async () => void (stack = await startStack({ tools, principals })));
afterAll(() => stack.stop());
const { begin, asked, answer } = driving((principal) => stack.as(principal));
const deploy = (parameters: Record<string, unknown>) => ({ id: 'd', tool: 'deploy', parameters });
const events = async (task: string) =>
  (await stack.as('ann').audit({ task })).items.map(({ event, actor, action }) =>
    [event, actor, action].join(' ').trim(),
  );

describe.concurrent('revealing', () => {
  it('shows what was only guessed to be secret, is audited, and changes nothing', async () => {
    await begin('guessed', [
      deploy({ password: 'swordfish', script: '-KEY_SECRET=old1\n+KEY_SECRET=new2', to: 'prod' }),
    ]);
    const request = await asked('guessed');
    const { items } = await stack.as('bob').reveal(request.id);
    expect(items.filter(({ label }) => !label.includes('script'))).toEqual([
      { step: 'd', label: 'The parameter password', value: 'swordfish' },
      { step: 'd', label: 'Diff', value: '-KEY_SECRET=old1\n+KEY_SECRET=new2' },
    ]);
    expect(await events('guessed')).toContain('masks_revealed bob');
    expect(await asked('guessed')).toEqual(request);
    expect(stack.logs.join()).not.toContain('swordfish');
  });

  it('keeps cards and sensitive fields hidden, wherever a reference or a name puts them', async () => {
    const parameters = {
      seed: 'own-3',
      cvv: '737',
      password: { $ref: 'v.pin' },
      secret: '4242424242424242',
      script: { $text: '{{v.pin}} {{v.token}} own-3 {"seed":"other-4"}' },
    };
    await begin('sealed', [{ id: 'v', tool: 'vault' }, deploy(parameters)]);
    const shown = JSON.stringify(await stack.as('ann').reveal((await asked('sealed')).id));
    expect(shown).toContain('guessed-2');
    expect(shown).not.toMatch(/hush-1|own-3|737|424242|other-4/);
  });

  it('keeps a sensitive value hidden in another step that has it written out', async () => {
    const steps = [
      { id: 'first', tool: 'vault', parameters: { pin: 'twice-5' } },
      deploy({ script: 'PASSWORD=twice-5 SECRET=guessed-6' }),
    ];
    await begin('twice', steps);
    const shown = JSON.stringify(await stack.as('ann').reveal((await asked('twice')).id));
    expect(shown).toContain('guessed-6');
    expect(shown).not.toContain('twice-5');
  });

  it('is only for a person who may decide the request, and only while it is open', async () => {
    await stack.as('bot').submit({ id: 'who', apply: true, plan: { steps: [deploy({ password: 'swordfish' })] } });
    const { id } = await asked('who');
    const codes = await Promise.all(['bot', 'otto', 'uma', 'shop'].map((who) => codeOf(stack.as(who).reveal(id))));
    expect(codes).toEqual(['forbidden', 'forbidden', 'not_found', 'not_found']);
    expect(await events('who')).toContain('command_refused otto reveal');
    await answer('who', 'reject');
    expect(await codeOf(stack.as('ann').reveal(id))).toBe('already_decided');
    expect((await events('who')).join()).not.toContain('masks_revealed');
  });
});

it('neither a huge task nor a damaged one breaks a list', async () => {
  const as = stack.as('shop');
  const ids = ['before', 'huge', 'damaged', 'after'];
  for (const id of ids) {
    const steps = [deploy({ text: id === 'huge' ? `sk-${'a'.repeat(9_000_000)}` : id })];
    await as.submit({ id, user: 'lists', apply: true, plan: { steps } }).then(() => asked(id));
  }
  await tamper(
    stack,
    `update steps set body = 'x' where task = 'damaged'; update requests set body = 'x' where task = 'damaged'`,
  );
  await stack.restart();
  const filter = { user: 'lists' };
  expect((await as.tasks(filter)).items.map(({ id }) => id)).toEqual(['after', 'damaged']);
  const brief = await as.tasks({ ...filter, view: 'summary' });
  expect(brief.items.map(({ id, status }) => `${id} ${status}`)).toEqual(ids.map((id) => `${id} waiting`).toReversed());
  expect(brief.items[1]?.title).toContain('cannot be shown');
  const tasks = await collect((paging) => as.tasks({ ...filter, ...paging }), 10);
  expect(tasks.items.map(({ id, status }) => `${id} ${status}`)).toEqual(ids.map((id) => `${id} waiting`).toReversed());
  expect(tasks.items[1]?.plan.task_description).toContain('cannot be shown');
  const requests = await collect((paging) => as.requests({ ...filter, ...paging }), 10);
  expect(requests.items.map(({ task }) => task)).toEqual(['before', 'huge', 'after']);
});
