import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { toJson } from './json.ts';

/** A hash under the ledger's own key, which cannot be guessed at as a plain hash of a short secret can. */
export type Keyed = (value: unknown) => string;

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

const isPlainText = (value: unknown): boolean => typeof value === 'string' && !/\p{Surrogate}/u.test(value);

/** RFC 8785. */
export function canonicalJson(value: unknown): string {
  // The same result, sooner, for the text of every audit record and for most keys.
  if (isPlainText(value) || (Array.isArray(value) && value.every(isPlainText))) return JSON.stringify(value);
  return canonicalize(toJson(value)) ?? 'null';
}

/** SHA-256 of the value's canonical JSON, in hex. */
export function hashJson(value: unknown): string {
  return sha256(canonicalJson(value));
}
