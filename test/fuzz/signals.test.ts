import { defaultPayloadConverter } from '@temporalio/common';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readSignal } from '../../core/task/intake/signal.ts';
import { canonicalJson } from '../../core/values/hash.ts';
import { payloadConverter } from '../../workflows/payload-converter.ts';
import { RUNS, soup } from './text.ts';

const MARK = 'PRIVATE';
const name = fc.constantFrom('approve', 'reject', 'decide', 'cancel', 'constructor', '__proto__', `${MARK}!`);
const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  soup(`${MARK}!`),
  fc.dictionary(fc.constant(`${MARK}!`), fc.jsonValue({ maxDepth: 1 })),
);
const or = (...fitting: unknown[]) => fc.oneof({ arbitrary: fc.constantFrom(...fitting), weight: 6 }, junk);
const body = fc.record(
  {
    request: or('abc'),
    by: or('ann'),
    action: or('approve', 'edit', 'answer'),
    rollback: or(true),
    reason: or('no'),
    parameters: junk,
    choice: junk,
    roles: or(['finance']),
    verified: or(true),
    [`${MARK}!`]: junk,
  },
  { requiredKeys: ['request', 'by'] },
);

const text = (value: string) => new TextEncoder().encode(value);
const payload = fc.oneof(
  { arbitrary: fc.oneof(body, body, junk).map((value) => defaultPayloadConverter.toPayload(value)), weight: 3 },
  fc.record({
    metadata: fc.option(
      fc
        .constantFrom('json/plain', 'binary/plain', 'binary/null', 'json/protobuf', '')
        .map((each) => ({ encoding: text(each) })),
    ),
    data: fc.option(
      fc.oneof(
        fc.uint8Array(),
        soup('{', '}', '['.repeat(3000), ']'.repeat(3000), '"by"', ':', '1e999', 'null').map(text),
      ),
    ),
  }),
);

it('any payload is a command from an unverified sender, or a refusal that does not quote it', () => {
  const property = fc.property(name, payload, (signal, bytes) => {
    const heard = readSignal({ name: signal, payload: payloadConverter.fromPayload(bytes), number: 1, run: 'run' });
    expect(heard.actor).toMatchObject({ verified: false, roles: ['approver', 'operator'] });
    expect(heard.actor.authenticatedAt).toBeUndefined();
    const shown = { ...heard, content: 'code' in heard.content ? heard.content : null };
    expect(JSON.stringify(shown)).not.toContain(MARK);
    // What is accepted may be hashed into a digest.
    expect(() => canonicalJson(heard.content)).not.toThrow();
  });
  fc.assert(property, RUNS);
});
