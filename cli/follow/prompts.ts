import * as clack from '@clack/prompts';
import { Unanswered } from '../process/exit.ts';

export interface Choice<Value> {
  value: Value;
  label: string;
  /** Shown while it is the one selected. */
  hint?: string | undefined;
}

export interface Prompts {
  /** The first choice is preselected unless `initial` gives another position. */
  choose: <Value>(message: string, choices: Choice<Value>[], initial?: number) => Promise<Value>;
  /** Any number of the choices, at first those in `initial`. Typing narrows the list. */
  pick: <Value>(message: string, choices: Choice<Value>[], initial?: readonly Value[]) => Promise<Value[]>;
  /** `complaint` says what is wrong with an answer, or nothing. */
  write: (
    message: string,
    options?: { initial?: string; complaint?: (text: string) => string | undefined },
  ) => Promise<string>;
}

/** What was typed or chosen at each prompt, so that a form whose answer is refused opens again as it was left. */
export type Typed = Map<string, string | string[] | number>;

/** `scope` keeps apart prompts that have the same words. */
export function remembering({ choose, pick, write }: Prompts, typed: Typed, scope: string = ''): Prompts {
  return {
    pick,
    async choose(message, choices, initial) {
      const last = typed.get(`${scope}/${message}`);
      const placed = choices.map(({ value, ...shown }, position) => ({ ...shown, value: { value, position } }));
      const { value, position } = await choose(message, placed, typeof last === 'number' ? last : initial);
      typed.set(`${scope}/${message}`, position);
      return value;
    },
    async write(message, options) {
      const last = typed.get(`${scope}/${message}`);
      const text = await write(message, typeof last === 'string' ? { ...options, initial: last } : options);
      typed.set(`${scope}/${message}`, text);
      return text;
    },
  };
}

/** Prompts that close, throwing `Unanswered`, when `signal` aborts. */
export function prompts(signal?: AbortSignal): Prompts {
  async function answered<Value>(open: (signal: AbortSignal) => Promise<Value | symbol>): Promise<Value> {
    if (signal?.aborted) throw new Unanswered();
    // A prompt keeps listening to its signal after it has closed, and would then close a second time.
    const own = new AbortController();
    const abort = (): void => own.abort();
    signal?.addEventListener('abort', abort);
    const value = await open(own.signal);
    signal?.removeEventListener('abort', abort);
    if (clack.isCancel(value)) throw new Unanswered();
    return value as Value;
  }
  return {
    async choose(message, choices, initial = 0) {
      const options = choices.map(({ label, hint }, value) => ({ label, hint, value }));
      const settings = { message, options, initialValue: initial, maxItems: 12, showInstructions: false };
      const choice = choices[await answered<number>((own) => clack.select({ ...settings, signal: own }))];
      if (choice === undefined) throw new Unanswered();
      return choice.value;
    },
    async pick(message, choices, initial = []) {
      const options = choices.map(({ label }, value) => ({ label, value }));
      const filter = (search: string, { label = '' }: { label?: string }): boolean =>
        label.toLowerCase().includes(search.toLowerCase());
      const initialValues = choices.flatMap(({ value }, position) => (initial.includes(value) ? position : []));
      const settings = { message, options, filter, initialValues, maxItems: 10 };
      const picked = new Set(
        await answered<number[]>((own) => clack.autocompleteMultiselect({ ...settings, signal: own })),
      );
      return choices.filter((_, position) => picked.has(position)).map(({ value }) => value);
    },
    write(message, { initial = '', complaint } = {}) {
      const validate = (text = ''): string | undefined => complaint?.(text);
      const prompt = initial.includes('\n') ? clack.multiline : clack.text;
      const settings = { message, initialValue: initial, defaultValue: '', showSubmit: true, validate };
      return answered<string>((own) => prompt({ ...settings, signal: own }));
    },
  };
}
