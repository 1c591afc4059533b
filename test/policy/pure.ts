// Core alone, with time as data.
import { z } from 'zod';
import { SYSTEM, type Actor } from '../../core/actor.ts';
import { checkConfig } from '../../core/config/settings.ts';
import type { ProposedCall } from '../../core/policy/types.ts';
import { userSchema } from '../../core/policy/user.ts';
import { BLANK_STATE } from '../../core/policy/verdict.ts';
import type { Command, DryRun, Prefetched } from '../../core/task/commands.ts';
import { createTask, loneStep, type NewStep, type NewTask } from '../../core/task/intake/create.ts';
import { next } from '../../core/task/next.ts';
import { transition } from '../../core/task/transition.ts';
import { traitsOf } from '../../core/tool/catalogue.ts';
import { hashJson } from '../../core/values/hash.ts';
import { defineTool, type Effect, type Facts, type JsonObject, type Policy, type Tool } from '../../index.ts';

export const usd = (minor: number) => ({ minor, currency: 'USD' });
export const ANN: Actor = { id: 'ann', kind: 'person', roles: ['approver', 'operator'], via: 'direct', verified: true };

export function toolOf(effect: Effect, more: Partial<Tool> = {}): Tool {
  const undo = effect === 'write' ? { undo: () => null } : {};
  return defineTool({
    name: effect,
    description: 'A tool',
    effect,
    input: z.looseObject({}),
    apply: () => null,
    ...undo,
    ...more,
  });
}

export const TOOLS = (['read', 'draft', 'write', 'irreversible'] as const).map((effect) => toolOf(effect));
export const policyOf = (policy: Policy = {}, tools = TOOLS) => checkConfig({ tools, policy }).policy;

export function proposal(tool: Tool, facts: Facts, more: Partial<ProposedCall> = {}): ProposedCall {
  const owners = { task: 't', session: 's', user: 'uma', requestedBy: 'uma' };
  return {
    tool: traitsOf(tool),
    parameters: {},
    facts,
    floor: 1,
    flags: [],
    ...owners,
    profile: userSchema.parse({}),
    level: 'default',
    agent: null,
    ...more,
  };
}

/** A one-step task whose parameters are its facts, driven as far as it goes with no person and no tool. */
export function taskFor(
  tool: Tool,
  facts: Facts,
  given: { policy?: Policy; step?: Partial<NewStep>; task?: Partial<NewTask> } = {},
) {
  const traits = traitsOf(tool);
  const owners = {
    id: 't',
    fingerprint: '',
    user: 'uma',
    session: 's',
    requestedBy: 'uma',
    agent: null,
    level: null,
    follows: null,
  };
  const steps = [{ ...loneStep(traits, facts as JsonObject, null), ...given.step }];
  const content = { apply: true, description: '', onFailure: 'keep', onStop: 'keep', startAt: null, steps } as const;
  const bench = {
    now: 0,
    policy: policyOf(given.policy),
    task: createTask({ ...owners, ...content, ...given.task }, 'uuid', 0),
    send(command: Command, actor = SYSTEM) {
      const { now, policy, task } = bench;
      const policyStates = new Map([[0, { ...BLANK_STATE, now }]]);
      const prefetched: Prefetched = {
        now,
        entropy: String(task.version),
        policy,
        profile: userSchema.parse({}),
        agent: null,
        policyStates,
        spent: new Map(),
        restoredAt: 0,
        seen: undefined,
        tripped: [],
        spiking: [],
        closed: undefined,
        putTo: [],
      };
      const decided = transition(task, command, actor, prefetched);
      bench.task = decided.task;
      return decided.refusal?.code;
    },
    /** Gives the directive at which it stops. */
    drive(): string {
      const { kind } = next(bench.task, bench.now);
      const {
        dispatch,
        steps: [step],
      } = bench.task;
      const edit = bench.task.request?.edit;
      const parameters = edit?.steps[0]?.parameters ?? step!.literal!;
      const words = {
        summary: '',
        consequence: null,
        details: [],
        diff: null,
        undo: null,
        flags: [],
        followUp: null,
        secrets: [],
        picked: [],
        tainted: [],
      };
      const dryRuns: DryRun[] = [
        {
          index: 0,
          outcome: 'described',
          traits,
          call: { ...words, parameters, facts: parameters, floor: 1, hash: hashJson(parameters) },
        },
      ];
      if (edit) bench.send({ type: 'check_edit', dispatch, dryRuns });
      else if (kind === 'plan' || kind === 'prepare') bench.send({ type: kind, dispatch, dryRuns });
      else if (kind === 'apply') bench.send({ type: 'claim', phase: kind, dispatch, dryRuns });
      else return kind;
      return bench.drive();
    },
    approve: (more: object = {}, actor = ANN, request = bench.task.request?.id ?? '') =>
      bench.send({ type: 'decide', request, decision: { action: 'approve', ...more } }, actor),
    state: () => bench.task.steps[0]!.state,
  };
  bench.drive();
  return bench;
}
