import { quote } from '../errors/problem.ts';
import { INEXACT, MAX_BYTES, PAST, REMEDY_FOR, type Limit } from '../values/bounds.ts';
import type { Json } from '../values/json.ts';
import type { Offsets } from './offsets.ts';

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
  offsets: Offsets;
}

export function tooLarge(offset: number, subject: string, remedy: string): Fault {
  return new Fault(offset, `${subject} larger than the limit of ${MAX_BYTES / 2 ** 20} MiB.`, remedy, 'too_large');
}

export function pastLimit(offset: number, limit: Limit): Fault {
  return new Fault(offset, `This is ${PAST[limit]}.`, REMEDY_FOR[limit], 'too_large');
}

export function duplicateKey(offset: number, key: string): Fault {
  return new Fault(offset, `The key ${quote(key)} is given twice.`, 'Remove one of the two.');
}

export function inexact(offset: number): Fault {
  return new Fault(offset, INEXACT.message, INEXACT.remedy);
}
