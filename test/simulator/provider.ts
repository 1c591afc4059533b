// The tools, and the world behind them. It tells the model of every call, and deduplicates only for `put`.
import { z } from 'zod';
import type { AuditRecord } from '../../core/audit/schema.ts';
import { defineTool, NotApplied, type Tool, type ToolContext } from '../../index.ts';
import { SPANS } from './history.ts';
import { machine } from './machine.ts';
import type { Model } from './model/index.ts';
import type { Call, Phase } from './model/facts.ts';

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

  async function reconcile(_: unknown, { task, step, idempotencyKey }: ToolContext) {
    const { model } = current();
    const applied = model.hasLanded(idempotencyKey);
    model.reconciled(task, step, applied);
    const isSure = (await machine.park(machine.running))(true, true, true, false);
    machine.note('reconcile', `${task}.${step} ${isSure ? applied : 'unsure'}`);
    return { outcome: !isSure ? ('unsure' as const) : applied ? ('applied' as const) : ('absent' as const) };
  }

  function preview(_: unknown, { step }: ToolContext) {
    const { price } = current();
    machine.running?.previewed.set(step, price);
    return { summary: `At the price ${price}`, precondition: price };
  }

  const named = z.object({ name: z.string() });
  const base = (name: string) => ({
    name,
    description: 'A simulated tool',
    input: named,
    timeout: `${SPANS.timeout}ms`,
    settleAfter: `${SPANS.settle}ms`,
    apply: (parameters: Call['parameters'], context: ToolContext) => act(name, 'apply', parameters, context),
  });
  const undoable = (name: string) => ({
    ...base(name),
    effect: 'write' as const,
    undo: (parameters: Call['parameters'], _: unknown, context: ToolContext) => act(name, 'undo', parameters, context),
  });
  return [
    defineTool({ ...base('read'), effect: 'read' }),
    defineTool(undoable('write')),
    defineTool({ ...undoable('put'), idempotent: true }),
    defineTool({ ...undoable('book'), tier: 3, preview, reconcile }),
    defineTool({ ...base('send'), effect: 'irreversible', preview }),
    defineTool({ ...base('traced'), effect: 'irreversible', reconcile }),
    defineTool({
      ...base('pay'),
      effect: 'irreversible',
      category: 'refund',
      input: named.extend({ cents: z.int().positive() }),
      facts: ({ cents }) => ({ amount: { minor: cents, currency: 'USD' } }),
      preview,
      reconcile,
    }),
  ];
}
