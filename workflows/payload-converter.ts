// A payload that fails to convert would fail the workflow task, again and again. This converter never throws on input.
import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/workflow';
import { UNREADABLE } from '../core/protocol.ts';

/** Past the ledger's own limit, and well short of what would overflow the stack. */
const DEEPEST = 200;

function isPlain(value: unknown, room: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return room > 0 && !ArrayBuffer.isView(value) && Object.values(value).every((inner) => isPlain(inner, room - 1));
}

export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Payload): T {
    try {
      const value = defaultPayloadConverter.fromPayload<T>(payload);
      return isPlain(value, DEEPEST) ? value : (UNREADABLE as T);
    } catch {
      return UNREADABLE as T;
    }
  },
};
