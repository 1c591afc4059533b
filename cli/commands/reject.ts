import { decide, type DecideOptions } from '../options/decision.ts';

interface Options extends DecideOptions {
  reason?: string;
  rollback?: boolean;
}

export function reject(options: Options, id: string): Promise<number> {
  return decide(options, id, () => ({ action: 'reject', reason: options.reason, rollback: options.rollback }));
}
