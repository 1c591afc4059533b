#!/usr/bin/env node
import { EXIT } from './exit.ts';
import { reportFailure } from './failure.ts';
import { program } from './program.ts';

const streams = [process.stdout, process.stderr];
for (const stream of streams) {
  // A reader such as `head` may leave early. The work goes on, so that the exit code stays true.
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
}

const belayer = program();
try {
  await belayer.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error, belayer.opts());
}

// A config's tools may hold connections open, which would keep the process alive for ever.
await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
process.exit(process.exitCode ?? EXIT.done);
