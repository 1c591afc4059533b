import { count } from '../../core/values/prose.ts';
import { RESTORE } from '../../core/view/words.ts';
import { act, command, type Globals } from '../options/command.ts';
import { show } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { commands, para, prose } from '../render/layout.ts';

const move = command('move', {
  summary: "Move the data folder's SQLite ledger into the PostgreSQL of DATABASE_URL",
  more: 'Stop its workers and servers first. Afterwards the SQLite ledger refuses to start, so that no call is made twice.',
  examples: ['ledger move --data .belayer'],
}).action(
  act(async (options: Globals) => {
    const { moveToPostgres } = await import('../../runtime/storage/commands.ts');
    const moved = await moveToPostgres({ data: options.data });
    const { to, key_source, rows } = moved;
    const key = key_source === 'BELAYER_KEY' ? 'the same BELAYER_KEY' : `BELAYER_KEY set to the text of ${key_source}`;
    show(options, moved, () => [
      para(prose(`Moved ${count(rows.tasks ?? 0, 'task')} and ${count(rows.audit ?? 0, 'audit record')} to ${to}.`)),
      para(prose(`Start workers and servers with this DATABASE_URL and ${key}.`)),
    ]);
  }),
);

const rekey = command('rekey', {
  summary: 'Encrypt the ledger anew with the first key in BELAYER_KEY',
  more: 'First give every process BELAYER_KEY=<new>,<old>. They can go on running. If this is cut short, run it again.',
  examples: ['ledger rekey'],
}).action(
  act(async (options: Globals) => {
    const { rekeyLedger } = await import('../../runtime/storage/commands.ts');
    const done = await rekeyLedger({ data: options.data });
    const { key, retired, rows } = done;
    const lines =
      retired.length === 0
        ? [`The ledger uses the key ${key} already. To change it, put a new key first: BELAYER_KEY=<new>,<old>.`]
        : [
            `Encrypted ${count(rows, 'row')} anew. The ledger now needs only the first key, ${key}.`,
            `Take ${retired.join(' and ')} out of BELAYER_KEY, and keep it for as long as you keep older backups.`,
          ];
    show(options, done, () => lines.map((line) => para(line)));
  }),
);

const restored = command('restored', {
  summary: 'Declare that the ledger was restored from a backup, or has lost commits',
  more: 'Run it before any worker starts on the restored ledger. It holds every call until an operator releases them.',
  examples: ['ledger restored'],
}).action(
  act(async (options: Globals) => {
    const { declareRestore } = await import('../../runtime/storage/commands.ts');
    const breaker = await declareRestore({ data: options.data });
    show(options, breaker, () => [
      para(
        'Every call and every undo is held. Start the workers and servers, and each task is compared with Temporal.',
      ),
      para(`${RESTORE.advice} ${RESTORE.sequel}`),
      ...commands([['To release the calls', hintFor(options)('breakers reset', breaker.id)]]),
    ]);
  }),
);

export const ledger = command('ledger', {
  summary: 'Move the ledger to PostgreSQL, change its key, or declare a restore',
  examples: ['ledger move', 'ledger rekey', 'ledger restored'],
})
  .addCommand(move)
  .addCommand(rekey)
  .addCommand(restored);
