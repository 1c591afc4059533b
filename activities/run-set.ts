// Makes the calls, or the undos, of a set. One activity makes many. Whatever has ended and whatever is ready to begin
// goes to the ledger in one command, so the calls share their commits, and each still has its own claim and record.
import { setImmediate } from 'node:timers/promises';
import type { User } from '../core/policy/user.ts';
import type { Reply } from '../core/protocol.ts';
import type { CallReport, DryRun } from '../core/task/commands.ts';
import { needsSecondCheck } from '../core/task/execution/claim.ts';
import { claimableAt, polledIn, stepAt } from '../core/task/focus.ts';
import { isOpen } from '../core/task/moves.ts';
import { SET_RUN_MS } from '../core/task/next.ts';
import { itemAround } from '../core/task/pages.ts';
import { turnsIn } from '../core/task/sets/frontier.ts';
import type { Step, Task } from '../core/task/types.ts';
import { reply, sync, type Context, type Found } from './context.ts';
import { dryRun } from './dry-run.ts';
import { claimAndBegin, mayClaimWait, record } from './effect.ts';
import { Stalled, takeSlot, toolFor, userOf } from './needs.ts';
import { ableTool } from './stored-input.ts';
import { hearWakes, isLate } from './wakes.ts';

/** A shorter wait for a back-off or a limit is not worth a timer in the workflow's history. */
const LONGEST_PAUSE_MS = 2000;
const SHORTEST_RUN_MS = 500;

/** A step from its second check until its call has been recorded. It holds one of its tool's slots until the call ends. */
interface Turn {
  step: Step;
  leave: () => void;
  /** Set once the step is ready to be claimed. An undo needs no dry run. */
  dryRuns?: DryRun[] | undefined;
  call?: Promise<CallReport>;
  report?: CallReport;
}

/** Whether its call has ended in such a way that its item will be done. */
function endsItem(task: Task, { step, report }: Turn): boolean {
  const hasSucceeded = report?.claim.phase === 'apply' && report.ended.outcome === 'returned' && !step.expect;
  return hasSucceeded && !itemAround(task, step)?.some(isOpen);
}

export async function runSet(context: Context, task: Task, set: Step, now: number): Promise<Reply> {
  // A rollback does not wait for the config's `users`.
  const profile = task.stage === 'running' ? await userOf(context, task) : undefined;
  return new SetRun(context, { task, now }, set.index, profile).finish();
}

class SetRun {
  readonly #context: Context;
  readonly #set: number;
  readonly #profile: User | undefined;
  readonly #turns = new Map<number, Turn>();
  #lastBeginAt = performance.now() + SET_RUN_MS;
  #found: Found;
  #foundAt = performance.now();
  /**
   * The task's dispatch number after this activity's last command. If the ledger has another, someone else has moved
   * the task, and nothing more may be claimed.
   */
  #dispatch: number;
  #isOvertaken = false;
  /** Temporal is being asked for later wakes. Meanwhile calls are recorded, and none is claimed. */
  #isHearing = false;
  /** Why a step could not be begun. The calls under way are still seen to their end. */
  #fault: { error: unknown } | undefined;
  #wake = (): void => {};

  constructor(context: Context, found: Found, set: number, profile: User | undefined) {
    [this.#context, this.#found, this.#set, this.#profile] = [context, found, set, profile];
    this.#dispatch = context.dispatch;
  }

  async finish(): Promise<Reply> {
    const context = this.#context;
    try {
      for (let pauseMs; (pauseMs = this.#beginChecks()) <= LONGEST_PAUSE_MS || this.#turns.size > 0;) {
        await this.#untilNews(pauseMs);
        await this.#exchange();
      }
    } finally {
      // Only if a command has failed is any left. Each of those is recorded for as long as the worker lives.
      await Promise.allSettled(
        [...this.#turns.values()].map(async (turn) => {
          try {
            if (turn.call) await record(context, await turn.call);
          } finally {
            turn.leave();
          }
        }),
      );
    }
    // After any progress, the next activity meets the same fault first, and that one reports it.
    if (this.#fault && this.#dispatch === context.dispatch) throw this.#fault.error;
    return this.#isOvertaken ? sync(context) : reply(context, this.#found);
  }

  get #mayBegin(): boolean {
    const { stopping } = this.#context;
    return !this.#isOvertaken && !this.#fault && !stopping.aborted && performance.now() < this.#lastBeginAt;
  }

  /** Takes up each step whose turn has come. Gives the time until the next one that must wait may be claimed. */
  #beginChecks(): number {
    const { task, now } = this.#found;
    // The items that take the place of those that have ended are checked now, so that one commit has both.
    // A preview is too slow for that, and would be made for an item that a cancel has stopped.
    const set = stepAt(task, this.#set);
    const hasPreviews = set.set?.steps.some(({ traits }) => traits.previews);
    const ended = hasPreviews ? 0 : [...this.#turns.values()].filter((turn) => endsItem(task, turn)).length;
    const due = this.#mayBegin ? turnsIn(task, set, ended) : [];
    const isGone = ({ step, dryRuns }: Turn): boolean =>
      dryRuns !== undefined &&
      (this.#isOvertaken || stepAt(task, step.index) !== step || (this.#mayBegin && !due.includes(step)));
    for (const turn of [...this.#turns.values()].filter(isGone)) this.#drop(turn);
    // The provider is asked about accepted calls by another activity, which this one must not keep waiting.
    const askAt = Math.min(...polledIn(task, set).map(({ settleAt }) => settleAt ?? Infinity));
    this.#lastBeginAt = Math.min(this.#lastBeginAt, this.#foundAt + Math.max(askAt - now, SHORTEST_RUN_MS));
    const waitMs = (step: Step): number => claimableAt(step) - now - (performance.now() - this.#foundAt);
    const fresh = due.filter(({ index }) => !this.#turns.has(index));
    const [ready, waiting] = [fresh.filter((step) => waitMs(step) <= 0), fresh.filter((step) => waitMs(step) > 0)];
    for (const step of ready) this.#check(task, step);
    return Math.min(...waiting.map(waitMs));
  }

  #check(task: Task, step: Step): void {
    const context = { ...this.#context, holder: `${task.id}/${step.index}` };
    try {
      const turn: Turn = { step, leave: takeSlot(context, task, toolFor(context, step)) };
      this.#turns.set(step.index, turn);
      const check = async (): Promise<void> => {
        await ableTool(context, task, step);
        turn.dryRuns = needsSecondCheck(step) ? [await dryRun(context, task, step)] : [];
      };
      void check()
        .catch((error: unknown) => {
          this.#fault ??= { error };
          this.#drop(turn);
        })
        .finally(() => this.#wake());
    } catch (error) {
      // A slot comes free as soon as one of this set's own calls ends.
      const canWait = error instanceof Stalled && error.why === 'busy' && this.#turns.size > 0;
      if (!canWait) this.#fault ??= { error };
    }
  }

  #drop({ step, leave }: Turn): void {
    this.#turns.delete(step.index);
    leave();
  }

  async #untilNews(pauseMs: number): Promise<void> {
    if (![...this.#turns.values()].some(({ dryRuns, report }) => report ?? (dryRuns && !this.#isHearing))) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, Math.min(pauseMs + 1, LONGEST_PAUSE_MS));
      });
      clearTimeout(timer);
    }
    // Whatever else is about to be ready shares the commit.
    await setImmediate();
    const had = this.#turns.size;
    if ([...this.#turns.values()].some(({ report }) => report)) this.#beginChecks();
    if (this.#turns.size > had) await setImmediate();
  }

  #hearIfLate(): void {
    if (this.#isHearing || this.#isOvertaken || !isLate(this.#context)) return;
    this.#isHearing = true;
    void hearWakes(this.#context)
      // The next activity waits for a parent workflow that is in doubt.
      .then((isWanted) => (this.#isOvertaken ||= !isWanted))
      .finally(() => {
        this.#isHearing = false;
        this.#wake();
      });
  }

  async #exchange(): Promise<void> {
    const all = [...this.#turns.values()];
    const ended = all.filter(({ report }) => report);
    const reports = ended.flatMap(({ report }) => report ?? []);
    // A failure may trip a breaker, which the ledger works out only after the command that brings it.
    const goesAlone = (report: CallReport): boolean =>
      report.ended.outcome !== 'returned' || mayClaimWait(this.#context);
    const checked = reports.some(goesAlone) ? [] : all.filter(({ dryRuns }) => dryRuns);
    if (checked.length > 0) this.#hearIfLate();
    const ready = this.#isOvertaken || this.#isHearing ? [] : checked;
    if (ended.length + ready.length === 0) return;
    const turns = ready.map(({ step }) => step.index);
    const dryRuns = ready.flatMap((turn) => turn.dryRuns ?? []);
    const given = {
      type: 'exchange',
      dispatch: this.#dispatch,
      run: this.#context.dispatch,
      reports,
      turns,
      dryRuns,
    } as const;
    const { outcome, calls } = await claimAndBegin(this.#context, given, this.#profile);

    const isIdle = outcome.task.version === this.#found.task.version && ended.length === 0;
    [this.#found, this.#foundAt] = [outcome, performance.now()];
    this.#isOvertaken ||= outcome.refusal !== undefined;
    if (!this.#isOvertaken) this.#dispatch = outcome.task.dispatch;
    if (outcome.mustWake) this.#context.wake(outcome.task);
    for (const turn of ended) this.#drop(turn);
    for (const turn of ready) {
      const call = calls.get(turn.step.index);
      if (call) {
        Object.assign(turn, { call, dryRuns: undefined });
        void call.then((report) => {
          turn.leave();
          turn.report = report;
          this.#wake();
        });
      } else if (isIdle) this.#drop(turn);
    }
  }
}
