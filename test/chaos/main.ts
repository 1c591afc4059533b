// `npm run chaos`. See docs/test-rigs.md.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { startAll } from '../../runtime/process/unwind.ts';
import { playCampaign, type Row } from './campaign.ts';
import { playControl } from './control.ts';
import { LEDGERS, startFleet, type LedgerKind } from './fleet.ts';
import type { Case } from './person.ts';
import { ROUNDS, type FaultName } from './rounds.ts';
import { summarise, table } from './summary.ts';

const upTo =
  (most: number, least = 1) =>
  (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
const faults = Object.keys(ROUNDS);
const options = new Command('npm run chaos --')
  .description('Faults real processes, and checks the guarantees at a provider that counts effects.')
  .option('--seed <number>', 'decides the plans, the points and what people do', upTo(2 ** 32), 1)
  .option('--tasks <number>', 'how many tasks must be hit, in all', upTo(100_000), 1000)
  // Each held call takes one of its tool's slots: see member-main.ts.
  .option('--batch <number>', 'tasks in each round', upTo(100), 48)
  .option('--sets <percent>', 'the share of tasks whose second step is a set', upTo(100, 0), 30)
  .option('--waits <percent>', 'the share of tasks with accepted calls, an event or a lock', upTo(100, 0), 30)
  .option('--timeout <seconds>', "the tools' timeout: raise it if few tasks are hit", upTo(100), 10)
  .option('--minutes <number>', 'begin no round after this long', upTo(10_000), 120)
  .addOption(new Option('--ledger <names...>', 'the ledgers to use').choices(LEDGERS).default(LEDGERS))
  .addOption(new Option('--fault <names...>', 'the faults to use').choices(faults).default(faults))
  .option('--no-control', 'leave out the plain Temporal workflow')
  .parse()
  .opts<{
    seed: number;
    tasks: number;
    batch: number;
    sets: number;
    waits: number;
    minutes: number;
    timeout: number;
    ledger: LedgerKind[];
    fault: FaultName[];
    control: boolean;
  }>();

const ledgers = [...new Set(options.ledger)];
const terms = {
  seed: String(options.seed),
  tasks: options.tasks / ledgers.length,
  batch: options.batch,
  sets: options.sets,
  waits: options.waits,
  stopAt: Date.now() + options.minutes * 60_000,
  faults: [...new Set(options.fault)],
};
const rounds = new Map<Case[], Row[]>();
const problems: string[] = [];
let control = undefined as Awaited<ReturnType<typeof playControl>> | undefined;

const folder = mkdtempSync(join(tmpdir(), 'belayer-chaos-'));
console.error(`The ledgers and logs are in ${folder}, which is kept if anything is wrong.`);
const starts = ledgers.map((ledger) =>
  startAll(async (defer) => ({ fleet: await startFleet(ledger, join(folder, ledger), options.timeout * 1000, defer) })),
);
const stop = () => Promise.allSettled(starts.map(async (start) => (await start).stop()));
const interrupted = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));

// Side by side, since most of a round is spent waiting for deadlines.
const campaigns = starts.map(async (start, index) => {
  try {
    const { fleet } = await start;
    if (options.control && index === 0) control = await playControl(fleet);
    problems.push(...(await playCampaign(fleet, terms, rounds)));
  } catch (error) {
    console.error(error);
    problems.push(`${ledgers[index]}: the campaign broke off`);
  }
});
await Promise.race([Promise.all(campaigns), interrupted.then(() => problems.push('It was interrupted.'))]);

const rows = [...rounds.values()].flat();
problems.push(...rows.flatMap((row) => row.violations));
const faulted = rows.filter((row) => row.isFaulted).length;
if (faulted < options.tasks) problems.push(`Only ${faulted} of ${options.tasks} tasks were hit.`);
console.log(summarise(rows));
if (control) {
  const counts = Object.entries(control).map(([point, { faulted, duplicated }]) => [point, faulted, duplicated]);
  console.log(`\n${table(['Plain Temporal, killed at', 'faulted', 'with a duplicate'], counts)}`);
  if (Object.values(control).every(({ duplicated }) => duplicated === 0))
    problems.push('The control showed no duplicate.');
}
const isClean = problems.length === 0;
console.log(`\nSeed ${options.seed}: ${isClean ? 'clean.' : `NOT CLEAN.\n${problems.join('\n')}`}`);
await stop();
if (isClean) rmSync(folder, { recursive: true, force: true });
process.exit(isClean ? 0 : 1);
