import type { ShownAttempt } from '../../stored/request.ts';

/** What follows an attempt's time, such as `undo of hold: failed. The shop is closed.` */
export function describeAttempt({ step, phase, outcome, error }: ShownAttempt): string {
  return `${phase === 'undo' ? 'undo of ' : ''}${step}: ${outcome}${error === null ? '' : `. ${error}`}`;
}
