import type { Json } from '../json.ts';
import { MAX_BYTES, MAX_DEPTH } from './bounds.ts';
import { quote } from '../problem.ts';

/** More than this are seldom separate mistakes. */
export const MAX_FAULTS = 20;

/** Something wrong at an offset in the text. Thrown where reading cannot go on, and otherwise collected. */
export class Fault extends Error {
  readonly offset: number;
  readonly remedy: string;
  readonly code: 'malformed' | 'too_large';

  constructor(offset: number, message: string, remedy: string, code: Fault['code'] = 'malformed') {
    super(message);
    this.offset = offset;
    this.remedy = remedy;
    this.code = code;
  }
}

export interface Parsed {
  value: Json;
  faults: Fault[];
  offsetOf: (path: string) => number;
}

export function tooLarge(offset: number, subject: string, remedy: string): Fault {
  return new Fault(offset, `${subject} larger than the limit of ${MAX_BYTES / 2 ** 20} MiB.`, remedy, 'too_large');
}

export function tooDeep(offset: number): Fault {
  return new Fault(offset, `This is nested deeper than the limit of ${MAX_DEPTH} levels.`, 'Flatten it.', 'too_large');
}

export function duplicateKey(offset: number, key: string): Fault {
  return new Fault(offset, `The key ${quote(key)} is given twice.`, 'Remove one of the two.');
}

/** A long account or order number would otherwise be rounded without a word. */
export function isInexact(source: string, value: number): boolean {
  return !Number.isFinite(value) || (!Number.isSafeInteger(value) && /^[-+]?\d+$/.test(source));
}

export function inexact(offset: number): Fault {
  return new Fault(offset, 'This number cannot be held exactly.', 'Put it in quotes, to make it text.');
}
