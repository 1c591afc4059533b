// Content is stored as `<key id>.<base64 of nonce, tag and AES-256-GCM ciphertext>`.
import { createCipheriv, createDecipheriv, createSecretKey, hkdfSync, randomBytes, type KeyObject } from 'node:crypto';
import { refuse } from '../../core/errors/refusal.ts';

/** Content, as it is stored. */
export type Sealed = string & { readonly sealed: unique symbol };

/** `place` names the row, so that content cannot be moved to another. */
export interface Codec {
  /** The ids of its keys, in the order in which they were given. */
  readonly ids: readonly string[];
  /** Names the key to seal with. The ledger says which, so that all processes agree. */
  use(id: string): void;
  /** A secret for another purpose, which changes with the key that seals. */
  secretFor(purpose: string): Buffer;
  seal(value: unknown, place: string): Sealed;
  open(sealed: Sealed, place: string): unknown;
}

export const KEY_ID_LENGTH = 12;
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

const derive = (secret: string | KeyObject, purpose: string, bytes: number): Buffer =>
  Buffer.from(hkdfSync('sha256', secret, 'belayer', purpose, bytes));

/** Each is used once. They are drawn many at a time, since a draw costs as much as the encryption. */
let nonces: Buffer = Buffer.alloc(0);
function newNonce(): Buffer {
  if (nonces.length === 0) nonces = randomBytes(256 * NONCE_BYTES);
  const nonce = nonces.subarray(0, NONCE_BYTES);
  nonces = nonces.subarray(NONCE_BYTES);
  return nonce;
}

const keyIdOf = (secret: string): string => derive(secret, 'id', KEY_ID_LENGTH / 2).toString('hex');

export function createCodec(secrets: readonly string[]): Codec {
  const keys = new Map(secrets.map((secret) => [keyIdOf(secret), createSecretKey(derive(secret, 'content', 32))]));
  let [current = ''] = keys.keys();
  const keyOf = (id: string): KeyObject =>
    keys.get(id) ??
    refuse('unavailable', `This process lacks the ledger's key ${id}.`, 'Add that key to BELAYER_KEY, and restart it.');

  return {
    ids: [...keys.keys()],
    use(id) {
      keyOf(id);
      current = id;
    },
    secretFor: (purpose) => derive(keyOf(current), purpose, 32),
    seal(value, place) {
      const nonce = newNonce();
      const cipher = createCipheriv('aes-256-gcm', keyOf(current), nonce).setAAD(Buffer.from(place));
      const text = [cipher.update(JSON.stringify(value), 'utf8'), cipher.final()];
      return `${current}.${Buffer.concat([nonce, cipher.getAuthTag(), ...text]).toString('base64')}` as Sealed;
    },
    open(sealed, place): unknown {
      const id = sealed.slice(0, KEY_ID_LENGTH);
      const key = /^[0-9a-f]+$/.test(id) ? keyOf(id) : damaged(place);
      const bytes = Buffer.from(sealed.slice(KEY_ID_LENGTH + 1), 'base64');
      try {
        const options = { authTagLength: TAG_BYTES };
        const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, NONCE_BYTES), options);
        decipher.setAAD(Buffer.from(place)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
        const text = decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES));
        decipher.final();
        return JSON.parse(text.toString());
      } catch {
        return damaged(place);
      }
    },
  };
}

export function damaged(place: string): never {
  return refuse('internal', `The ledger's row for ${place} was changed or damaged.`, 'Restore it from a backup.');
}
