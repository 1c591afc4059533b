// Runs before each file that shares its process with others, so that it finds nothing that they left.
import type { AsyncLocalStorage } from 'node:async_hooks';
import { fileURLToPath } from 'node:url';
import { NativeConnection } from '@temporalio/worker';
import { beforeAll, vi, type WorkerGlobalState } from 'vitest';

const pathOf = (path: string) => fileURLToPath(new URL(path, import.meta.url)).replaceAll('\\', '/');
const WITH_STATE = [pathOf('../'), pathOf('../../examples/')];
const SELF = pathOf(import.meta.url);

// Helpers and examples keep state in their modules, so each file gets its own. Belayer's modules stay loaded, as in a
// program that starts it more than once. `vi.resetModules` cannot choose.
const { evaluatedModules } = Reflect.get(globalThis, '__vitest_worker__') as WorkerGlobalState;
for (const module of evaluatedModules.idToModuleMap.values()) {
  if (module.file === SELF || !WITH_STATE.some((folder) => module.file.startsWith(folder))) continue;
  Object.assign(module, { promise: undefined, exports: undefined, evaluated: false });
  module.importers.clear();
}

// The SDK leaves a worker's connection's `AsyncLocalStorage` enabled after it closes. Node 20 visits every enabled one
// for every promise, so each worker would slow all that the process runs after it.
const close = Reflect.get(NativeConnection.prototype, 'close');
NativeConnection.prototype.close = async function (this: NativeConnection) {
  await close.call(this);
  (Reflect.get(this, 'callContextStorage') as AsyncLocalStorage<unknown>).disable();
};

const [env, cwd] = [{ ...process.env }, process.cwd()];
// Unlike `afterAll`, this comes after the clean-ups that the file's own `beforeAll` hooks return.
beforeAll(() => () => {
  NativeConnection.prototype.close = close;
  vi.useRealTimers();
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
});
