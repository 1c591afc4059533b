// A payload that fails to convert would fail the workflow task, again and again. This converter never throws on input:
// it gives a fixed word in the payload's place, which the ledger then refuses with the cause.
import type { Payload, PayloadConverter } from '@temporalio/workflow';
import { REFUSED, UNREADABLE } from '../core/protocol.ts';
import { scanJson } from '../core/values/scan.ts';
import { payloadConverter as own } from './own-converter.ts';

type Context = Parameters<PayloadConverter['fromPayload']>[1];

const converter: PayloadConverter = own;
const textOf = (bytes: Uint8Array | null | undefined): string => new TextDecoder().decode(bytes ?? new Uint8Array());

function read(payload: Payload, context: Context): unknown {
  if (textOf(payload.metadata?.encoding) === 'json/plain') {
    const text = textOf(payload.data);
    const scanned = scanJson(text, () => 'null');
    if (!scanned.ok) return REFUSED[scanned.limit];
    if (scanned.text !== text) {
      // Text that is not JSON at all is refused as that.
      JSON.parse(scanned.text);
      return REFUSED.number;
    }
  }
  const value = converter.fromPayload(payload, context);
  return value instanceof Uint8Array ? UNREADABLE : value;
}

export const payloadConverter: PayloadConverter = {
  toPayload: (value, context) => converter.toPayload(value, context),
  fromPayload<T>(payload: Payload, context: Context): T {
    try {
      return read(payload, context) as T;
    } catch {
      return UNREADABLE as T;
    }
  },
};
