// Both ends of a child process: it takes commands, and tells where tasks are.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export interface Sighting {
  task: string;
  /** `near` is at the last stop before its point. */
  is: 'near' | 'held' | 'gone';
}

type Commands = Record<string, (argument: never) => unknown>;
type Message = { sighting: Sighting } | { ready: true } | { id: number; value?: unknown; error?: string };

export function tell(sighting: Sighting): void {
  process.send?.({ sighting });
}

export function serve(commands: Commands): void {
  process.on('message', ({ id, name, argument }: { id: number; name: string; argument: never }) => {
    void (async () => commands[name]?.(argument))().then(
      (value) => process.send?.({ id, value }),
      (error: unknown) => process.send?.({ id, error: String(error) }),
    );
  });
  process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.send?.({ ready: true });
}

export interface Child<Own extends Commands> {
  ask<Name extends keyof Own>(name: Name, ...given: Parameters<Own[Name]>): Promise<Awaited<ReturnType<Own[Name]>>>;
  signal(signal: 'SIGSTOP' | 'SIGCONT'): void;
  kill(): Promise<void>;
  /** True if it ended without being killed from here. */
  hasCrashed(): boolean;
  isAlive(): boolean;
}

export function launch<Own extends Commands>(file: string, log: number, see: (sighting: Sighting) => void): Child<Own> {
  const child = fork(fileURLToPath(new URL(file, import.meta.url)), {
    execArgv: ['--import', 'tsx'],
    stdio: ['ignore', log, log, 'ipc'],
  });
  let isKilled = false;
  let count = 0;
  const hasEnded = () => child.exitCode !== null || child.signalCode !== null;
  const exit = once(child, 'exit');
  const death = exit.then(() => Promise.reject(new Error(`${file} has ended.`)));
  death.catch(() => {});
  const ready = once(child, 'message');
  const waiting = new Map<number, (message: { value?: unknown; error?: string }) => void>();
  child.on('message', (message: Message) => {
    if ('sighting' in message) see(message.sighting);
    else if ('id' in message) waiting.get(message.id)?.(message);
  });
  return {
    async ask(name, ...[argument]) {
      await Promise.race([ready, death]);
      const id = (count += 1);
      const answer = new Promise<{ value?: unknown; error?: string }>((resolve) => waiting.set(id, resolve));
      child.send({ id, name, argument }, () => {});
      const { value, error } = await Promise.race([answer, death]).finally(() => waiting.delete(id));
      if (error !== undefined) throw new Error(error);
      return value as never;
    },
    signal: (signal) => void child.kill(signal),
    async kill() {
      isKilled ||= !hasEnded();
      child.kill('SIGKILL');
      await exit;
    },
    hasCrashed: () => hasEnded() && !isKilled,
    isAlive: () => !hasEnded() && !isKilled,
  };
}
