import { orRefuse } from '../../core/errors/refusal.ts';
import { checkPlan } from '../../core/plan/check.ts';
import { count } from '../../core/values/prose.ts';
import { offlineSettings } from '../connect/offline.ts';
import type { Globals } from '../options/command.ts';
import { readPlanFile } from '../options/data-file.ts';
import { show } from '../process/output.ts';
import { para, prose } from '../render/layout.ts';
import { green } from '../render/paint.ts';

export async function validate(options: Globals, path: string): Promise<void> {
  const file = await readPlanFile(path);
  const { catalogue } = await offlineSettings(options);
  const steps = await file.use(async (plan) => {
    orRefuse(await checkPlan(plan, catalogue), 'invalid_plan', 'The plan');
    return plan.steps.length;
  });
  show(options, { valid: true, steps }, () => [
    para(`${green('✓')} ${prose(file.name)} is a valid plan of ${count(steps, 'step')}.`),
  ]);
}
