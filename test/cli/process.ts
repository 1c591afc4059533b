// The CLI as its user meets it: a process, with pipes or a terminal.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { vi } from 'vitest';

const BELAYER = [process.execPath, fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))];
// Node cannot open a pseudo-terminal.
const PTY = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
const IN_TERMINAL = ['python3', '-c', PTY, 'sh', '-c', 'stty cols 100 rows 50; exec "$@"', 'sh'];
const NOT_INHERITED = /^(npm_|BELAYER_(URL|TOKEN)$|TEMPORAL_|SMTP_URL$|(NO|FORCE)_COLOR$|CI$)/;

export const KEYS = { down: '\u001b[B', enter: '\r', interrupt: '\u0003' };

export interface Options {
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
  terminal?: boolean;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  stdout: string;
  stderr: string;
  exit: Promise<number | null>;
  /** Waits until this is printed, after whatever was last waited for. */
  sees(text: string | RegExp): Promise<string>;
  type(...keys: string[]): void;
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

export function launch(args: string[], { cwd, env, terminal }: Options = {}): Running {
  const [program = '', ...rest] = [...(terminal ? IN_TERMINAL : []), ...BELAYER, ...args];
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  const child = spawn(program, rest, { cwd, env: { ...Object.fromEntries(inherited), TERM: 'xterm', ...env } });
  let read = 0;
  const running: Running = {
    child,
    stdout: '',
    stderr: '',
    exit: once(child, 'close').then(([code]) => code),
    sees: (text) =>
      vi.waitFor(
        () => {
          const unread = stripVTControlCharacters(running.stdout).slice(read);
          const found = typeof text === 'string' ? text : text.exec(unread)?.[0];
          if (found === undefined || !unread.includes(found)) {
            throw new Error(`No ${String(text)} in:\n${unread}\n${running.stderr}`);
          }
          read += unread.indexOf(found) + found.length;
          return found;
        },
        { timeout: 90_000 },
      ),
    type: (...keys) => void child.stdin.write(keys.join('')),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return running.exit;
    },
  };
  child.stdin.on('error', () => {});
  child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
  return running;
}

export async function belayer(args: string[], options: Options = {}) {
  const running = launch(args, options);
  running.child.stdin.end(options.input);
  const code = await running.exit;
  const { stdout, stderr } = running;
  return { code, stdout, stderr, json: () => JSON.parse(stdout) };
}

/** A long-running command, once it has printed its ready line. */
export async function service(args: string[], options: Options) {
  const running = launch([...args, '--json'], options);
  const died = running.exit.then(() => Promise.reject(new Error(running.stderr)));
  return { running, ready: JSON.parse(await Promise.race([running.sees(/^.*\n/), died])) };
}
