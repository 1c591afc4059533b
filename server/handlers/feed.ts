import type { Change } from '../../ledger/tasks/changes.ts';
import type { Caller } from './caller.ts';

/** Collects each task's latest change until it is closed or a signal aborts. */
export class Feed {
  readonly #changed = new Map<string, Change>();
  readonly #signals: AbortSignal[];
  readonly #unsubscribe: () => void;
  #resume: (() => void) | undefined;
  #isClosed = false;

  constructor({ ledger, stopping }: Caller, signal: AbortSignal | undefined, isWanted: (change: Change) => boolean) {
    this.#unsubscribe = ledger.changes.subscribe((change) => {
      if (!isWanted(change)) return;
      this.#changed.set(change.id, change);
      this.#resume?.();
    });
    this.#signals = signal ? [stopping, signal] : [stopping];
    for (const each of this.#signals) each.addEventListener('abort', this.close);
    if (this.#signals.some(({ aborted }) => aborted)) this.close();
  }

  readonly close = (): void => {
    this.#isClosed = true;
    this.#unsubscribe();
    for (const each of this.#signals) each.removeEventListener('abort', this.close);
    this.#resume?.();
  };

  /** Nothing once it is closed. */
  async next(): Promise<Change | undefined> {
    if (this.#changed.size === 0 && !this.#isClosed) await new Promise<void>((resolve) => (this.#resume = resolve));
    const [change] = this.#isClosed ? [] : this.#changed.values();
    if (change) this.#changed.delete(change.id);
    return change;
  }
}
