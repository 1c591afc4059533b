import * as clack from '@clack/prompts';

/** The person pressed Ctrl-C or chose to decide later, or the question stopped mattering. */
export class Unanswered extends Error {}

export interface Choice<Value> {
  value: Value;
  label: string;
}

export interface Prompts {
  /** The first choice is preselected unless `initial` gives another position. */
  choose: <Value>(message: string, choices: Choice<Value>[], initial?: number) => Promise<Value>;
  /** `complaint` says what is wrong with an answer, or nothing. */
  write: (
    message: string,
    options?: { initial?: string; complaint?: (text: string) => string | undefined },
  ) => Promise<string>;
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
      const options = choices.map(({ label }, value) => ({ label, value }));
      const settings = { message, options, initialValue: initial, maxItems: 12, showInstructions: false };
      const choice = choices[await answered<number>((own) => clack.select({ ...settings, signal: own }))];
      if (choice === undefined) throw new Unanswered();
      return choice.value;
    },
    write(message, { initial = '', complaint } = {}) {
      const validate = (text = ''): string | undefined => complaint?.(text);
      const prompt = initial.includes('\n') ? clack.multiline : clack.text;
      const settings = { message, initialValue: initial, defaultValue: '', showSubmit: true, validate };
      return answered<string>((own) => prompt({ ...settings, signal: own }));
    },
  };
}
