import { MAX_BYTES, MAX_DEPTH } from '../document/bounds.ts';
import { toJson, type Json } from '../json.ts';
import { refuse } from '../refusal.ts';

export { MAX_BYTES };
export const MAX_STEPS = 1000;

/** Looks no deeper than the limit, so a cycle or a million brackets cannot exhaust the stack. */
export function isTooDeep(value: unknown, room: number = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1));
}

export function isTooLong(value: Json): boolean {
  const text = JSON.stringify(value);
  return text.length * 3 > MAX_BYTES && new TextEncoder().encode(text).length > MAX_BYTES;
}

export function refuseTooLong(): never {
  return refuse('too_large', 'The input is over the limit of 10 MiB.', 'Send less, or pass large content by its path.');
}

/** A caller's input as plain JSON within the stated limits, which everything behind this relies on. */
export function bounded(input: unknown): Json {
  if (isTooDeep(input)) {
    refuse('too_large', `The input is nested more than ${MAX_DEPTH} levels deep, which is the limit.`, 'Flatten it.');
  }
  let value: Json;
  try {
    value = toJson(input);
  } catch {
    return refuse('bad_request', 'The input is not JSON data.', 'Send plain objects, lists, text and numbers.');
  }
  return isTooLong(value) ? refuseTooLong() : value;
}
