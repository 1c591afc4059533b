// An error that a tool or a channel leaves unhandled, such as a rejected promise that nothing awaits. Node would end the
// process, cut off every other call, and print a message that may quote content.
import { AsyncLocalStorage } from 'node:async_hooks';
import { traceOf } from '../core/errors/trace.ts';
import type { Log } from '../core/tool/types.ts';

const owners = new AsyncLocalStorage<{ log: Log; fields: object }>();

/** Whatever the work begins and leaves unhandled is logged with these fields, however much later it fails. */
export function answeredFor<T>(log: Log, fields: object, work: () => T): T {
  return owners.run({ log, fields }, work);
}

export function isAnsweredFor(): boolean {
  return owners.getStore() !== undefined;
}

function onUncaught(error: unknown): void {
  const owner = owners.getStore();
  if (owner)
    return owner.log.error({ ...owner.fields, ...traceOf(error) }, 'Code in the config left an error unhandled.');
  if (process.listenerCount('uncaughtException') > 1) return;
  // It is the embedding program's own, which ends as it would without Belayer.
  process.off('uncaughtException', onUncaught);
  process.nextTick(() => {
    throw error;
  });
}

/** For the rest of the process's life, since such an error can come after the worker has stopped. */
export function catchStrays(): void {
  process.off('uncaughtException', onUncaught).on('uncaughtException', onUncaught);
}
