import { riskOf } from '../../policy/risk.ts';
import { traitsOf, type Catalogue } from '../../tool/catalogue.ts';
import { proposalOf } from '../approval/verdicts.ts';
import type { Prefetched } from '../commands.ts';
import { createStep, loneStep } from '../intake/create.ts';
import type { Task } from '../types.ts';

/** Leaves out the tools that this task would be denied whatever their parameters. */
export function usableTools(
  catalogue: Catalogue,
  task: Task,
  prefetched: Pick<Prefetched, 'policy' | 'profile' | 'agent'>,
): Catalogue {
  const usable = [...catalogue].filter(([, tool]) => {
    const traits = traitsOf(tool);
    const step = createStep(loneStep(traits, {}, null), 0);
    return riskOf(prefetched.policy, proposalOf(task, { step, traits, call: null }, prefetched)).denials.length === 0;
  });
  return new Map(usable);
}
