// Many tasks on one real ledger, run by the real activities with no Temporal. For a single task, rig.ts is shorter.
import type { Actor } from '../../core/actor.ts';
import { decisionSchema, type Decision } from '../../core/api/inputs.ts';
import type { OutsideCommand } from '../../core/task/commands.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import { parseDuration } from '../../core/values/duration.ts';
import type { Config, Plan } from '../../index.ts';
import { run } from '../../ledger/run.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { vetted } from '../../ledger/tasks/vet.ts';
import { ledgerAt, type TestLocation } from '../ledger/ledgers.ts';
import { ANN } from '../policy/pure.ts';
import { driveTask } from './rig.ts';

export async function manyTasks(place: TestLocation, config: Config) {
  let aheadMs = 0;
  const ledger = await ledgerAt(place, config, () => aheadMs);
  const task = async (id: string) => (await readTask(ledger, id)).task!;
  const drive = (id: string) => driveTask(ledger, id);
  /** The command that gives this answer to the task's open request. */
  async function decision(id: string, given: Decision) {
    const request = (await task(id)).request?.id ?? '';
    const command = { type: 'decide', request, decision: decisionSchema.parse(given) } as const;
    return vetted(ledger, command, async () => ({ task: await task(id) }));
  }
  async function tell(id: string, command: OutsideCommand, actor: Actor = ANN) {
    const { refusal } = await run(ledger, id, command, actor);
    if (refusal) throw new Error(refusal.message);
    await drive(id);
  }
  return {
    ledger,
    task,
    drive,
    decision,
    tell,
    answer: async (id: string, given: Decision, actor?: Actor) => tell(id, await decision(id, given), actor),
    /** Submits a plan, and does its work until it waits or ends. */
    begin: async (id: string, plan: Plan, more: object = {}, by: Actor = ANN) => {
      await submit(ledger, await checkSubmission({ id, apply: true, plan, ...more }, ledger.settings), by);
      await drive(id);
    },
    /** Moves the ledger's clock on. */
    pass: (span: string) => void (aheadMs += parseDuration(span)!),
  };
}
