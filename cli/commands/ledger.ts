import { count } from '../../core/values/prose.ts';
import { RESTORE } from '../../core/view/words.ts';
import { declareRestore, moveToPostgres, rekeyLedger } from '../../runtime/storage/commands.ts';
import type { Globals } from '../options/command.ts';
import { show } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { commands, para, prose } from '../render/layout.ts';

export async function moveLedger(options: Globals): Promise<void> {
  const moved = await moveToPostgres({ data: options.data });
  const { to, key_source, rows } = moved;
  const key = key_source === 'BELAYER_KEY' ? 'the same BELAYER_KEY' : `BELAYER_KEY set to the text of ${key_source}`;
  show(options, moved, () => [
    para(prose(`Moved ${count(rows.tasks ?? 0, 'task')} and ${count(rows.audit ?? 0, 'audit record')} to ${to}.`)),
    para(prose(`Start workers and servers with this DATABASE_URL and ${key}.`)),
  ]);
}

export async function rekey(options: Globals): Promise<void> {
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
}

export async function restored(options: Globals): Promise<void> {
  const breaker = await declareRestore({ data: options.data });
  show(options, breaker, () => [
    para('Every call and every undo is held. Start the workers and servers, and each task is compared with Temporal.'),
    para(`${RESTORE.advice} ${RESTORE.sequel}`),
    ...commands([['To release the calls', hintFor(options)('breakers reset', breaker.id)]]),
  ]);
}
