import { needsVetting, vet, type Vettable } from '../../core/task/answers/vet.ts';
import type { Task } from '../../core/task/types.ts';
import { loadLarge, rowsOf } from '../large/load.ts';
import type { Ledger } from '../ledger.ts';

/** A command, with what the tools' schemas say of the values that it brings. The task is read only if it brings any. */
export async function vetted(
  ledger: Ledger,
  command: Vettable,
  read: () => Promise<{ task: Task }>,
): Promise<Vettable> {
  if (!needsVetting(command)) return command;
  const { task } = await read();
  await loadLarge(ledger, rowsOf(task));
  return vet(ledger.settings.catalogue, task, command);
}
