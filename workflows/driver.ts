// Carries out directives. Every activity answers with the next one.
import { condition } from '@temporalio/workflow';
import type { Directive, Pause, Reply, Resume, Turn, Work, WorkKind } from '../core/protocol.ts';
import { bookkeeping, failWithCause, once } from './activities.ts';
import { Board } from './board.ts';
import type { Signals } from './signals.ts';

/** No signal is delivered while local activities follow each other, so after this long one is run as a regular one. */
const LONGEST_LOCAL_RUN_MS = 1000;
const LONGEST_BACK_OFF_MS = 60_000;

export class Driver {
  readonly board = new Board();
  readonly #signals: Signals;
  #dispatch = 0;
  #localMs = 0;
  #failures = 0;

  constructor(signals: Signals) {
    this.#signals = signals;
  }

  async open(input: unknown): Promise<Directive> {
    const { mark, told } = (input ?? {}) as Partial<Record<keyof Resume, unknown>>;
    if (typeof mark === 'string') this.board.mark = mark;
    for (const each of Array.isArray(told) ? told : []) this.#signals.tell(each);
    const directive = await this.#ask((turn) => bookkeeping('Open the task').open(input, turn).catch(failWithCause));
    this.#signals.recordWith(async (signal) => {
      this.board.show(await bookkeeping('Record a signal').signal(this.#turn, signal));
    });
    return directive;
  }

  async sync(lost: boolean = false): Promise<Directive> {
    await this.#signals.drain();
    const label = lost ? 'Report that an activity broke off' : 'Ask the ledger what is next';
    return this.#ask((turn) => bookkeeping(label).sync(turn, lost).catch(failWithCause));
  }

  async work(work: { kind: WorkKind } & Work): Promise<Directive> {
    if (!this.#signals.areRecorded) return this.sync();
    this.#dispatch = work.dispatch;
    const local = work.local && this.#localMs < LONGEST_LOCAL_RUN_MS;
    if (!local) this.board.publish(work);
    try {
      const directive = await this.#ask((turn) => once({ ...work, local }, turn));
      if (!local) this.#localMs = 0;
      this.#failures = 0;
      return directive;
    } catch {
      // Only the ledger knows whether it had been claimed. It hands unclaimed work out anew, and never claimed work.
      const directive = await this.sync(true);
      this.#failures += 1;
      if (this.#failures === 1) return directive;
      return {
        kind: 'await',
        ms: Math.min(250 * 2 ** this.#failures, LONGEST_BACK_OFF_MS),
        label: 'Back off after failed activities',
      };
    }
  }

  async pause({ ms, label }: Pause): Promise<Directive> {
    const isWoken = (): boolean => !this.#signals.areQuiet;
    if (!isWoken()) {
      this.board.publish();
      await (ms === null ? condition(isWoken) : condition(isWoken, ms, { summary: label.slice(0, 200) }));
      this.#localMs = 0;
    }
    return this.sync();
  }

  /** The input of the run that goes on from this one. */
  get resume(): Resume {
    return { resume: true, mark: this.board.mark, told: this.#signals.told };
  }

  get #turn(): Turn {
    const { progress, mark } = this.board;
    return { seen: progress.version, dispatch: this.#dispatch, mark, told: this.#signals.told };
  }

  /** A wake that comes while the activity runs may be news to it, so the flag is cleared before, not after. */
  async #ask(activity: (turn: Turn) => Promise<Reply>): Promise<Directive> {
    this.#signals.clearWake();
    const turn = this.#turn;
    const reply = await activity(turn);
    this.#signals.told = this.#signals.told.filter((mark) => !turn.told?.includes(mark));
    this.#localMs += reply.tookMs;
    this.board.show(reply);
    return reply.directive;
  }
}
