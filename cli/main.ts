#!/usr/bin/env node
import { EXIT } from './process/exit.ts';
import { reportFailure } from './process/failure.ts';
import { program } from './program.ts';

const streams = [process.stdout, process.stderr];
let lostOutput: string | undefined;
// Output that cannot be written never ends the process, which may be in the middle of a call.
process.stderr.on('error', () => {});
process.stdout.on('error', ({ code = 'unknown' }: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave early, and has then had all that it wants.
  if (code !== 'EPIPE' && code !== 'EIO') lostOutput = code;
});

const belayer = program();
try {
  await belayer.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error, belayer.opts());
}

// A config's tools may hold connections open, which would keep the process alive for ever.
await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
if (lostOutput !== undefined) {
  process.stderr.write(`The output could not be written (${lostOutput}). The command ran all the same.\n`);
  process.exitCode ||= EXIT.error;
}
process.exit(process.exitCode ?? EXIT.done);
