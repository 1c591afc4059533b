// The payloads of a history as text, through the team's codecs.
import type { Client } from '@temporalio/client';
import type { Payload, PayloadCodec, SerializationContext } from '@temporalio/common';

interface HistoryEvent {
  markerRecordedEventAttributes?: unknown;
  activityTaskScheduledEventAttributes?: unknown;
  activityTaskCompletedEventAttributes?: unknown;
}

export async function textOf(client: Client, workflowId: string, events: readonly HistoryEvent[]): Promise<string> {
  const { namespace, loadedDataConverter } = client.options;
  const decoding = events.flatMap((event) => {
    const isLocal = Boolean(event.markerRecordedEventAttributes);
    const context: SerializationContext =
      isLocal || event.activityTaskScheduledEventAttributes || event.activityTaskCompletedEventAttributes
        ? { type: 'activity', namespace, workflowId, isLocal }
        : { type: 'workflow', namespace, workflowId };
    return payloadsIn(event).map((payload) => decoded(loadedDataConverter.payloadCodecs, payload, context));
  });
  return (await Promise.all(decoding)).map(({ data }) => new TextDecoder().decode(data ?? undefined)).join(' ');
}

/** Every payload, in whatever kind of event it stands. */
function payloadsIn(value: unknown): Payload[] {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return [];
  return 'data' in value && value.data instanceof Uint8Array
    ? [value as Payload]
    : Object.values(value).flatMap(payloadsIn);
}

/** A codec may refuse a payload that never went through it, as Temporal's own do not. Such a one is read as it is. */
async function decoded(
  codecs: readonly PayloadCodec[],
  payload: Payload,
  context: SerializationContext,
): Promise<Payload> {
  let payloads = [payload];
  try {
    for (const codec of codecs.toReversed()) payloads = await codec.decode(payloads, context);
    return payloads[0] ?? payload;
  } catch {
    return payload;
  }
}
