import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Payload, PayloadCodec } from '@temporalio/common';

const KEY = Buffer.alloc(32, 7);
const ENCRYPTED = 'binary/encrypted';

function seal({ metadata, data }: Payload): Payload {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', KEY, nonce);
  const plain = JSON.stringify([
    Buffer.from(metadata!.encoding!).toString(),
    Buffer.from(data ?? []).toString('base64'),
  ]);
  const body = Buffer.concat([cipher.update(plain), cipher.final()]);
  return { metadata: { encoding: Buffer.from(ENCRYPTED) }, data: Buffer.concat([nonce, cipher.getAuthTag(), body]) };
}

export function unseal(payload: Payload): Payload {
  if (Buffer.from(payload.metadata?.encoding ?? []).toString() !== ENCRYPTED) return payload;
  const bytes = Buffer.from(payload.data!);
  const cipher = createDecipheriv('aes-256-gcm', KEY, bytes.subarray(0, 12)).setAuthTag(bytes.subarray(12, 28));
  const [encoding, data] = JSON.parse(Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]).toString());
  return { metadata: { encoding: Buffer.from(encoding) }, data: Buffer.from(data, 'base64') };
}

const codec: PayloadCodec = { encode: async (all) => all.map(seal), decode: async (all) => all.map(unseal) };
export const dataConverter = { payloadCodecs: [codec] };
