import type { Passage, Span } from './passage.ts';
import type { Sieve } from './sieve.ts';

/** A value of a call that an outsider may be behind. */
export interface Suspect {
  /** An `address` is an e-mail address inside a text. A `host` is where a read goes, and `data` is what its link says. */
  kind: 'recipient' | 'address' | 'path' | 'amount' | 'subject' | 'link' | 'host' | 'data';
  /** Two suspects of one kind and value are found in the same places. */
  value: string;
  /** The value as the call has it. */
  written: string;
  /** Where a tool's output holds it. */
  placeIn(text: Passage): Span | undefined;
  /** Whether a person's words give it. That is stricter, since doubt counts against the call. */
  isNamedIn(words: Passage): boolean;
  /** For a value of several parts: the same without those that a person's words give. */
  apartFrom?(words: Passage): Suspect;
  /** False if the text that the sieve was made from surely does not hold it. */
  mayBeIn(sieve: Sieve): boolean;
  /** Whether a value in lower case that a reference brought in could be a part of it. */
  isFrom(value: string): boolean;
}

export const isOfRead = ({ kind }: Pick<Suspect, 'kind'>): boolean => kind === 'host' || kind === 'data';
