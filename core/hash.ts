import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { toJson } from './json.ts';

/** SHA-256 of the value's RFC 8785 canonical JSON, in hex. */
export function hashJson(value: unknown): string {
  return createHash('sha256')
    .update(canonicalize(toJson(value)) ?? 'null')
    .digest('hex');
}
