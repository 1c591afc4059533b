import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { NotApplied } from '../../core/tool/not-applied.ts';

interface RunOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** For each of the two streams. Past it, the start and the end are kept. */
  maxBytes: number;
  stdin?: string | undefined;
}

export interface Ran {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  truncated: boolean;
}

// How long to wait for output after the exit, since a process that was left running can hold the pipes open.
const DRAIN_MS = 500;

function collect(stream: Readable, maxBytes: number): () => { text: string; cut: boolean } {
  const half = Math.ceil(maxBytes / 2);
  let chunks: Buffer[] = [];
  let [held, total] = [0, 0];
  const ends = (): Buffer[] => {
    const all = Buffer.concat(chunks);
    return [all.subarray(0, half), all.subarray(-half)];
  };
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    total += chunk.length;
    if ((held += chunk.length) > 4 * half) [chunks, held] = [ends(), 2 * half];
  });
  return () =>
    total <= 2 * half
      ? { text: Buffer.concat(chunks).toString(), cut: false }
      : { text: ends().join(`\n[${total - 2 * half} bytes left out]\n`), cut: true };
}

/** Runs a program with no shell. Throws `NotApplied` if it never started. An abort kills its whole process group. */
export function runProgram([program = '', ...words]: readonly string[], options: RunOptions): Promise<Ran> {
  const { cwd, env, signal, maxBytes, stdin } = options;
  return new Promise((resolve, reject) => {
    const unstarted = (cause: unknown): void => {
      const { code, message } = cause as NodeJS.ErrnoException;
      const why = code === 'ENOENT' ? 'it was not found. Install it, or put it on PATH' : message;
      reject(new NotApplied(`${program} was not started: ${why}.`, { cause }));
    };
    let child;
    try {
      signal.throwIfAborted();
      child = spawn(program, words, { cwd, env, detached: process.platform !== 'win32' });
    } catch (error) {
      return unstarted(error);
    }
    child.once('error', unstarted);
    const { pid } = child;
    if (pid === undefined) return;
    const [out, err] = [collect(child.stdout, maxBytes), collect(child.stderr, maxBytes)];
    // A program may exit without reading its input.
    child.stdin.on('error', () => {}).end(stdin);

    let killed = false;
    const kill = (): void => {
      killed = true;
      try {
        process.kill(-pid, 'SIGKILL');
      } catch {
        child.kill('SIGKILL');
      }
    };
    signal.addEventListener('abort', kill);
    let drain: NodeJS.Timeout | undefined;
    child.once('exit', () => {
      signal.removeEventListener('abort', kill);
      const stopReading = (): void => [child.stdout, child.stderr].forEach((stream) => stream.destroy());
      drain = setTimeout(() => setImmediate(stopReading), DRAIN_MS);
    });
    child.once('close', (code) => {
      clearTimeout(drain);
      if (killed) return reject(new Error('The command ran out of time and was killed.'));
      const [stdout, stderr] = [out(), err()];
      resolve({ code, stdout: stdout.text, stderr: stderr.text, truncated: stdout.cut || stderr.cut });
    });
  });
}
