// Rounds on one ledger, each fault in turn, until enough tasks have been hit. Then the verdict on all of them.
import { FAULTS, type FaultName } from './faults.ts';
import type { Fleet } from './fleet.ts';
import { judge } from './judge.ts';
import { insist, PATIENCE_MS, until } from './patience.ts';
import { caseOf, type Case } from './person.ts';
import { look, playRound } from './round.ts';
import { scenarios } from './scenario.ts';

export interface Terms {
  seed: string;
  tasks: number;
  batch: number;
  faults: FaultName[];
  /** No round begins after this. */
  stopAt: number;
}

export interface Row {
  ledger: string;
  fault: FaultName;
  point: string;
  /** The fault found it at its point, and it had not ended. */
  isFaulted: boolean;
  effects: number;
  wasCancelled: boolean;
  /** How it ended. */
  reason: string;
  violations: string[];
}

/** Puts each round's rows into `rounds` as it ends. Gives what is wrong beyond any one task. */
export async function playCampaign(fleet: Fleet, terms: Terms, rounds: Map<Case[], Row[]>): Promise<string[]> {
  const { seed, tasks, batch, faults, stopAt } = terms;
  const { ledger } = fleet;
  const played: { fault: FaultName; cases: Case[] }[] = [];
  for (let cycle = 0, faulted = 0; faulted < tasks && Date.now() < stopAt; cycle += 1) {
    const before = faulted;
    for (const fault of faults) {
      if ((cycle > 0 && faulted >= tasks) || Date.now() >= stopAt) break;
      // On SQLite one open transaction stops all others, so half the freezes go without, and another worker can take over.
      const inside = ledger === 'postgres' ? 4 : fault === 'freeze' && cycle % 2 === 0 ? 0 : 1;
      const cases = scenarios(`${seed}-${ledger}-${fault}-${cycle}`, batch, inside).map(caseOf);
      const startedAt = Date.now();
      await playRound(fleet, FAULTS[fault], cases);
      played.push({ fault, cases });
      const rows = await rowsOf(fleet, fault, cases);
      rounds.set(cases, rows);
      const [hit, wrong] = [rows.filter((row) => row.isFaulted).length, rows.flatMap((row) => row.violations)];
      const seconds = Math.round((Date.now() - startedAt) / 1000);
      console.error(`${ledger}, ${fault}: ${hit} of ${batch} hit, ${wrong.length} violations, ${seconds} s`);
      for (const violation of wrong) console.error(`  ${violation}`);
      faulted += hit;
    }
    if (faulted === before && Date.now() < stopAt) throw new Error('No fault hit any task. Try a longer --timeout.');
  }
  const problems = await problemsOf(fleet);
  // Judged again, since an effect could have come after its round.
  for (const { fault, cases } of played) rounds.set(cases, await rowsOf(fleet, fault, cases));
  return problems;
}

function rowsOf(fleet: Fleet, fault: FaultName, cases: Case[]): Promise<Row[]> {
  const rowOf = async (task: Case): Promise<Row> => {
    const [{ report, ended_at: endedAt }, calls] = [await look(fleet, task.id), await fleet.provider.received(task.id)];
    const point = `${task.phase} ${task.point}`;
    return {
      ledger: fleet.ledger,
      fault,
      point,
      isFaulted: task.hitAt !== null && (endedAt === null || Date.parse(endedAt) >= task.hitAt),
      effects: calls.length,
      wasCancelled: task.cancelledAt !== null,
      reason: report?.reason ?? 'none',
      violations: judge(task, calls, report).map(
        ({ rule, step = 'the task' }) => `${rule}: ${step} of ${task.id}, ${point}`,
      ),
    };
  };
  return Promise.all(cases.map(rowOf));
}

async function problemsOf({ temporal, approver, crashes, ledger }: Fleet): Promise<string[]> {
  const running = async () => (await insist(() => temporal.workflow.count("ExecutionStatus = 'Running'"))).count;
  const areClosed = await until(async () => (await running()) === 0, PATIENCE_MS, 1000);
  const audit = await insist(() => approver.verifyAudit());
  return [
    !areClosed && `${await running()} workflows are still running`,
    !audit.intact && 'the audit does not verify',
    crashes() > 0 && `${crashes()} processes ended of their own accord`,
  ].flatMap((problem) => (problem ? `${ledger}: ${problem}` : []));
}
