// A payload that fails to convert would fail the workflow task, again and again. This converter never throws on input:
// it gives a fixed word in the payload's place, which the ledger then refuses with the cause.
import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/workflow';
import { REFUSED, UNREADABLE } from '../core/protocol.ts';
import { scanJson } from '../core/values/scan.ts';

const textOf = (bytes: Uint8Array | null | undefined): string => new TextDecoder().decode(bytes ?? new Uint8Array());

function read({ metadata, data }: Payload): unknown {
  const encoding = textOf(metadata?.encoding);
  if (encoding === 'binary/null') return undefined;
  if (encoding !== 'json/plain') return UNREADABLE;
  const text = textOf(data);
  const scanned = scanJson(text, () => 'null');
  if (!scanned.ok) return REFUSED[scanned.limit];
  const value: unknown = JSON.parse(scanned.text);
  return scanned.text === text ? value : REFUSED.number;
}

export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Payload): T {
    try {
      return read(payload) as T;
    } catch {
      return UNREADABLE as T;
    }
  },
};
