// Handlers only queue. What a signal means, and whether its sender may, is for the ledger to say.
import { CancellationScope, condition, setDefaultSignalHandler, workflowInfo } from '@temporalio/workflow';
import { TEMPORAL_CANCEL, WAKE_SIGNAL, type RawSignal } from '../core/protocol.ts';

export class Signals {
  isCancelled = false;
  readonly #queue: RawSignal[] = [];
  #count = 0;
  #isWoken = false;

  constructor() {
    setDefaultSignalHandler((name, payload: unknown) => {
      if (name === WAKE_SIGNAL) this.#isWoken = true;
      else this.#add(name, payload);
    });
    CancellationScope.current().cancelRequested.catch(() => {
      this.isCancelled = true;
      this.#add(TEMPORAL_CANCEL);
    });
  }

  get areRecorded(): boolean {
    return this.#queue.length === 0;
  }

  /** Nothing has happened that the last directive may not know of. */
  get areQuiet(): boolean {
    return this.areRecorded && !this.#isWoken;
  }

  clearWake(): void {
    this.#isWoken = false;
  }

  async drain(): Promise<void> {
    if (!this.areRecorded) await condition(() => this.areRecorded);
  }

  /** From now on each signal is recorded as it comes, beside whatever activity is running. */
  recordWith(record: (signal: RawSignal) => Promise<void>): void {
    const pump = async (): Promise<never> => {
      for (;;) {
        await condition(() => !this.areRecorded);
        for (let [signal] = this.#queue; signal; [signal] = this.#queue) {
          await record(signal);
          this.#isWoken = true;
          this.#queue.shift();
        }
      }
    };
    void pump();
  }

  #add(name: string, payload?: unknown): void {
    this.#count += 1;
    this.#queue.push({ name, payload, number: this.#count, run: workflowInfo().runId });
  }
}
