import type { Command } from 'commander';
import { act, command, wholeNumber, type About } from './command.ts';

/** A command that connects to a Temporal which runs elsewhere. */
function temporalCommand(name: string, about: About): Command {
  return command(name, about)
    .option('--temporal-address <host:port>', 'default: TEMPORAL_ADDRESS, else localhost:7233')
    .option('--namespace <name>', 'default: TEMPORAL_NAMESPACE, else default')
    .option('--task-queue <name>', 'default: BELAYER_TASK_QUEUE, else belayer');
}

/** One of the two production processes, both of which write links. */
function processCommand(name: string, about: About): Command {
  return temporalCommand(name, about).option('--public-url <url>', 'where people reach the server, for links');
}

export const dev: Command = command('dev', {
  summary: 'Run everything on this machine',
  more: 'Temporal and its UI, the ledger, a worker, the API and a mail catcher, on loopback. All state is kept in the data folder.',
  examples: ['dev', 'dev --port 0 --no-worker --json'],
})
  .option('--port <port>', "the API's port (default: 7411); 0 picks free ports for all parts", wholeNumber(0, 65_535))
  .option('--no-worker', 'leave the work to belayer worker')
  .action(act(() => import('../commands/dev.ts'), 'dev'));

export const worker: Command = processCommand('worker', {
  summary: 'Run the workflows and the tools',
  more: 'If a dev owns the data folder, the worker joins it, with its Temporal, its mail catcher and its config.',
  examples: ['worker --temporal-address temporal.internal:7233', 'worker --data .belayer'],
})
  .option('--port <port>', 'serve /healthz, /readyz and /metrics on this port', wholeNumber(0, 65_535))
  .option(
    '--slots <count>',
    'calls at once, of all tools together; default: BELAYER_SLOTS, else 200',
    wholeNumber(1, 10_000),
  )
  .option('--host <address>', 'the address for --port', '127.0.0.1')
  .action(act(() => import('../commands/worker.ts'), 'worker'));

export const serve: Command = processCommand('serve', {
  summary: 'Run the HTTP API',
  more: 'It refuses to start unless the config has principals to authenticate.',
  examples: ['serve --host 0.0.0.0 --public-url https://belayer.example.com'],
})
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .option('--port <port>', 'the port; 0 picks a free one', wholeNumber(0, 65_535), 7411)
  .action(act(() => import('../commands/serve.ts'), 'serve'));

export const doctor: Command = temporalCommand('doctor', {
  summary: 'Check Temporal, the ledger, its key, the tools and the channels',
  more: 'Run it where a worker runs, with the same environment. It changes nothing, and exits 1 if a check fails.',
  examples: ['doctor', 'doctor --temporal-address temporal.internal:7233'],
}).action(act(() => import('../commands/doctor.ts'), 'doctor'));

const moveLedger = command('move', {
  summary: "Move the data folder's SQLite ledger into the PostgreSQL of DATABASE_URL",
  more: 'Stop its workers and servers first. Afterwards the SQLite ledger refuses to start, so that no call is made twice.',
  examples: ['ledger move --data .belayer'],
}).action(act(() => import('../commands/ledger.ts'), 'moveLedger'));

const rekey = command('rekey', {
  summary: 'Encrypt the ledger anew with the first key in BELAYER_KEY',
  more: 'First give every process BELAYER_KEY=<new>,<old>. They can go on running. If this is cut short, run it again.',
  examples: ['ledger rekey'],
}).action(act(() => import('../commands/ledger.ts'), 'rekey'));

const restored = command('restored', {
  summary: 'Declare that the ledger was restored from a backup, or has lost commits',
  more: 'Run it before any worker starts on the restored ledger. It holds every call until an operator releases them.',
  examples: ['ledger restored'],
}).action(act(() => import('../commands/ledger.ts'), 'restored'));

export const ledger: Command = command('ledger', {
  summary: 'Move the ledger to PostgreSQL, change its key, or declare a restore',
  examples: ['ledger move', 'ledger rekey', 'ledger restored'],
})
  .addCommand(moveLedger)
  .addCommand(rekey)
  .addCommand(restored);
