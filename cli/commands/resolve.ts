import { Argument } from 'commander';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';
import { act } from '../options/command.ts';
import { decide, decisionCommand, type DecideOptions } from '../options/decision.ts';
import { jsonOption } from '../options/patch.ts';
import { hintFor } from '../render/hint.ts';

const ACTIONS = ['retry', 'rollback', 'keep', 'applied', 'not_applied', 'fixed'] as const;

interface Options extends DecideOptions {
  result?: string;
}

export const resolve = decisionCommand('resolve', {
  summary: 'Settle a failure, an unknown outcome, a failed undo or a stuck task',
  more: 'After a failure, or for a task that is stuck: retry, rollback or keep. For an unknown outcome: applied or not_applied. After a failed undo: retry, fixed or keep.',
  examples: ['resolve REQUEST not_applied', `resolve REQUEST applied --result '{"id": "re_12"}'`],
})
  .addArgument(new Argument('<action>', 'what happened, or what to do').choices(ACTIONS))
  .option('--result <json>', 'with applied: what the call returned, for later steps and its undo')
  .action(
    act(async (options: Options, id: string, action: (typeof ACTIONS)[number]) => {
      if (options.result !== undefined && action !== 'applied') {
        refuse('bad_request', '--result goes only with applied.', 'Leave it out.');
      }
      const result = options.result === undefined ? undefined : jsonOption('--result', options.result);
      return decide(options, id, () => ({ action, result })).catch((error: unknown) => {
        const refused = error instanceof BelayerError ? error.refusal : undefined;
        if (action !== 'applied' || refused?.code !== 'invalid_decision' || !refused.problems?.length) throw error;
        const again = hintFor(options)('resolve', id, action, ['--result', 'JSON']);
        throw new BelayerError({ ...refused, remedy: `The request is still open. To give a result: ${again}` });
      });
    }),
  );
