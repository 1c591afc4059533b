// A Bloom filter of a text's words. It can say that a phrase is surely not in the text, without the text.

const BITS_PER_CHARACTER = 4;
const PROBES = 5;

const isWordPart = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 48 && code <= 57) || (code >= 65 && code <= 90) || code === 95;

/** One round of FNV-1a, with a shift so that the high bits reach the low ones. */
function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x01000193);
  return mixed ^ (mixed >>> 15);
}

/**
 * Gives the hash of each word, and of each word together with the one before it. A word is a run of ASCII letters, digits
 * and underscores, or any one character beyond ASCII, since other scripts may have no spaces.
 */
function hashWords(text: string, take: (hash: number) => void): void {
  let previous: number | undefined;
  for (let at = 0; at < text.length;) {
    const first = text.charCodeAt(at++);
    if (first < 128 && !isWordPart(first)) continue;
    let hash = mix(0x811c9dc5, first);
    while (first < 128 && at < text.length && isWordPart(text.charCodeAt(at))) hash = mix(hash, text.charCodeAt(at++));
    take(hash);
    if (previous !== undefined) take(mix(mix(previous, 32), hash));
    previous = hash;
  }
}

export class Sieve {
  readonly #bits: Uint8Array;

  /** `length` is about how many characters will be added. */
  constructor(length: number) {
    this.#bits = new Uint8Array(Math.ceil((length * BITS_PER_CHARACTER) / 8) + 64);
  }

  get bytes(): number {
    return this.#bits.length;
  }

  add(text: string): void {
    hashWords(text, (hash) => {
      for (let probe = 0; probe < PROBES; probe += 1) {
        const bit = this.#bitOf(hash, probe);
        this.#bits[bit >>> 3] = (this.#bits[bit >>> 3] ?? 0) | (1 << (bit & 7));
      }
    });
  }

  /** False only if no text that was added has the phrase as whole words. */
  mayHold(phrase: string): boolean {
    let mayHold = true;
    hashWords(phrase, (hash) => {
      for (let probe = 0; mayHold && probe < PROBES; probe += 1) {
        const bit = this.#bitOf(hash, probe);
        mayHold = ((this.#bits[bit >>> 3] ?? 0) & (1 << (bit & 7))) !== 0;
      }
    });
    return mayHold;
  }

  #bitOf(hash: number, probe: number): number {
    return (mix(mix(hash, probe), hash >>> 16) >>> 0) % (this.#bits.length * 8);
  }
}
