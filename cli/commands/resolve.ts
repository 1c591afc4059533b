import type { Decision } from '../../core/api/inputs.ts';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';
import { decide, type DecideOptions } from '../options/decision.ts';
import { jsonOption } from '../options/patch.ts';
import { hintFor } from '../render/hint.ts';

interface Options extends DecideOptions {
  result?: string;
}

export async function resolve(options: Options, id: string, action: Decision['action']): Promise<number> {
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
}
