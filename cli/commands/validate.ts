import { orRefuse } from '../../core/errors/refusal.ts';
import { count } from '../../core/values/prose.ts';
import { offlineSettings } from '../connect/offline.ts';
import { act, command, type Globals } from '../options/command.ts';
import { readPlanFile } from '../options/data-file.ts';
import { PLAN_FILE } from '../options/submit.ts';
import { show } from '../process/output.ts';
import { para, prose } from '../render/layout.ts';
import { green } from '../render/paint.ts';

export const validate = command('validate', {
  summary: 'Check a plan against the config, offline',
  more: 'Every problem is named with its line and column. No tool runs, and nothing is stored.',
  examples: ['validate plan.yaml'],
})
  .argument('<file>', PLAN_FILE)
  .action(
    act(async (options: Globals, path: string) => {
      const file = await readPlanFile(path);
      const { catalogue } = await offlineSettings(options);
      const { checkPlan } = await import('../../core/plan/check.ts');
      const steps = await file.use(async (plan) => {
        orRefuse(await checkPlan(plan, catalogue), 'invalid_plan', 'The plan');
        return plan.steps.length;
      });
      show(options, { valid: true, steps }, () => [
        para(`${green('✓')} ${prose(file.name)} is a valid plan of ${count(steps, 'step')}.`),
      ]);
    }),
  );
