// The tools, and the world behind them. It tells the model of every call, and deduplicates only for `put`.
import { z } from 'zod';
import type { AuditRecord } from '../../core/api/audit.ts';
import { defineTool, NotApplied, type Tool, type ToolContext } from '../../index.ts';
import { settleMsOf, SPANS } from './history.ts';
import { machine } from './machine.ts';
import type { Call, Phase } from './model/facts.ts';
import type { Model } from './model/index.ts';

export interface World {
  model: Model;
  price: number;
  auditOf: (task: string) => Promise<AuditRecord[]>;
}

const FATES = [
  ...Array<'ok'>(8).fill('ok'),
  'refused',
  'busy',
  'busy',
  'dropped',
  'landed, then dropped',
  'dropped, then landed',
  'slow to arrive',
  'slow to answer',
] as const;

const ODD_NAME = { code: 'odd_name', message: 'The name is y.' };

export function toolsOn(current: () => World): Tool[] {
  async function act(tool: string, phase: Phase, parameters: Call['parameters'], context: ToolContext) {
    const { model, auditOf } = current();
    const job = machine.running!;
    const { task, step, idempotencyKey: key } = context;
    const call = model.called({ tool, phase, parameters, task, step, key, job }, await auditOf(task));
    const roll = await machine.park(job);
    let fate = roll(...FATES);
    machine.note(`${phase} ${fate}`, `${task}.${step} ${tool} ${JSON.stringify(parameters)}`);
    if (fate === 'slow to arrive') fate = (await machine.park(undefined, true))('ok', 'ok', 'refused', 'dropped');
    if (fate === 'dropped, then landed') void machine.park(undefined, true).then(() => model.landed(call));
    if (fate === 'ok' || fate === 'landed, then dropped' || fate === 'slow to answer') model.landed(call);
    await machine.park(job, fate === 'slow to answer');
    if (fate.includes('dropped')) throw new Error('The line dropped.');
    const isRefused = fate === 'refused' || fate === 'busy';
    call.answer = { applied: !isRefused, ...machine.when() };
    if (isRefused) throw new NotApplied('No.', { retryable: fate === 'busy' });
    return { name: parameters.name };
  }

  async function reconcile({ name }: Call['parameters'], { task, step, idempotencyKey }: ToolContext) {
    const { model } = current();
    const applied = model.hasLanded(idempotencyKey);
    model.reconciled(task, step, applied);
    const roll = await machine.park(machine.running);
    const isSure = roll(true, true, true, false);
    machine.note('reconcile', `${task}.${step} ${isSure ? applied : 'unsure'}`);
    if (isSure && applied) return { outcome: 'applied' as const, result: roll({ name }, { name }, undefined) };
    return { outcome: isSure ? ('absent' as const) : ('unsure' as const) };
  }

  function preview({ name }: Call['parameters'], { step }: ToolContext) {
    const { price } = current();
    machine.running?.previewed.set(step, price);
    return { summary: `At the price ${price}`, precondition: price, flags: name === 'y' ? [ODD_NAME] : [] };
  }

  const named = z.object({ name: z.string() });
  const base = (name: string) => ({
    name,
    description: 'A simulated tool',
    input: named,
    timeout: `${SPANS.timeout}ms`,
    settleAfter: `${settleMsOf(name)}ms`,
    apply: (parameters: Call['parameters'], context: ToolContext) => act(name, 'apply', parameters, context),
  });
  const undoable = (name: string) => ({
    ...base(name),
    effect: 'write' as const,
    undo: (parameters: Call['parameters'], _: unknown, context: ToolContext) => act(name, 'undo', parameters, context),
  });
  const followUp = ({ name }: Call['parameters']) => ({
    after: `${SPANS.followUp}ms`,
    tool: 'revoke',
    parameters: { name },
  });
  return [
    defineTool({ ...base('read'), effect: 'read' }),
    defineTool(undoable('write')),
    defineTool({ ...undoable('put'), idempotent: true }),
    defineTool({ ...undoable('book'), tier: 3, preview, reconcile }),
    defineTool({ ...base('send'), effect: 'irreversible', preview }),
    defineTool({ ...base('traced'), effect: 'irreversible', reconcile }),
    defineTool({ ...undoable('lend'), tier: 3, reconcile, followUp }),
    defineTool({ ...undoable('lease'), followUp }),
    defineTool({ ...base('revoke'), effect: 'irreversible' }),
    defineTool({
      ...base('pay'),
      effect: 'irreversible',
      category: 'refund',
      input: named.extend({ cents: z.int().positive() }),
      facts: ({ cents }) => ({ amount: { minor: cents!, currency: 'USD' } }),
      preview,
      reconcile,
    }),
  ];
}
