// The team's codec. Every worker and client of theirs has it, and so does Belayer.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import type { DataConverter, Payload, PayloadCodec } from '@temporalio/common';

// This key is for the example. A real one comes from the environment.
const KEY = createHash('sha256').update('example').digest();
const ENCODING = 'binary/encrypted';

/** A payload as Temporal writes it in JSON, with its bytes in base64. */
export interface PayloadJson {
  metadata?: Record<string, string>;
  data?: string;
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
}

export function toJson({ metadata, data }: Payload): PayloadJson {
  const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');
  return { metadata: mapValues(metadata ?? {}, text), data: text(data ?? new Uint8Array()) };
}

export function fromJson({ metadata = {}, data = '' }: PayloadJson): Payload {
  const bytes = (text: string): Buffer => Buffer.from(text, 'base64');
  return { metadata: mapValues(metadata, bytes), data: bytes(data) };
}

function encrypt(payload: Payload): Payload {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', KEY, nonce);
  const body = Buffer.concat([cipher.update(JSON.stringify(toJson(payload))), cipher.final()]);
  return { metadata: { encoding: Buffer.from(ENCODING) }, data: Buffer.concat([nonce, cipher.getAuthTag(), body]) };
}

/** A payload that is not encrypted passes through, such as one from before the codec was brought in. */
function decrypt(payload: Payload): Payload {
  if (Buffer.from(payload.metadata?.encoding ?? []).toString() !== ENCODING) return payload;
  const bytes = Buffer.from(payload.data ?? []);
  const cipher = createDecipheriv('aes-256-gcm', KEY, bytes.subarray(0, 12)).setAuthTag(bytes.subarray(12, 28));
  const text = Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]).toString();
  return fromJson(JSON.parse(text) as PayloadJson);
}

export const codec: PayloadCodec = {
  encode: async (payloads) => payloads.map(encrypt),
  decode: async (payloads) => payloads.map(decrypt),
};

export const dataConverter: DataConverter = { payloadCodecs: [codec] };
