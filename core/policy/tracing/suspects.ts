// The values of a call that an outsider may have planted, and how each kind of them is recognised in a text.
import type { StepCall, Traits } from '../../stored/call.ts';
import { isJsonObject, leavesOf, type JsonObject } from '../../values/json.ts';
import { destinationsIn, hostOf, linksIn } from '../../values/links.ts';
import { formatMoney, majorOf, type Money } from '../../values/money.ts';
import { matchesName, normalPath, normalRecipient } from '../match.ts';
import { dataSuspect, hostSuspect, linkSuspect } from './link-suspects.ts';
import { digitRunsIn, isAmongWords, isWhole, isWord, Passage, wordFor, type Span } from './passage.ts';
import type { Suspect } from './suspect.ts';

function wordSuspect(kind: Suspect['kind'], written: string): Suspect {
  const value = written.toLowerCase();
  return {
    kind,
    value,
    written,
    // The sentence that asks for it tells the approver more than a field that holds it.
    placeIn: (text) => text.word(value, isWord, isAmongWords) ?? text.word(value, isWord),
    isNamedIn: (words) => words.word(value, isWhole) !== undefined,
    mayBeIn: (sieve) => sieve.mayHold(value),
    isFrom: (part) => part.length >= 3 && value.includes(kind === 'recipient' ? normalRecipient(part) || part : part),
  };
}

/** An account or a phone number is the same one however it is grouped: `NL91 ABNA 0417 1643 00` or `NL91ABNA0417164300`. */
function recipientSuspect(written: string): Suspect {
  const suspect = wordSuspect('recipient', written);
  const characters = suspect.value.replaceAll(/^\+|[ -]/g, '');
  const [run] = /^[a-z\d]{8,64}$/.test(characters) ? digitRunsIn(characters) : [];
  if (run === undefined) return { ...suspect, placeIn: (text) => text.link(suspect.value) ?? suspect.placeIn(text) };
  return {
    ...suspect,
    placeIn: (text) => text.grouped(characters, isWord),
    isNamedIn: (words) => words.grouped(characters, isWhole) !== undefined,
    mayBeIn: (sieve) => sieve.mayHold(run),
  };
}

/** A summary may well name a mail's sender, so an address counts only where a text speaks of it. */
function addressSuspect(written: string): Suspect {
  const suspect = wordSuspect('address', written);
  const placeIn = (text: Passage): Span | undefined => {
    const span = text.link(suspect.value);
    return span && text.fits(span, isAmongWords) ? span : undefined;
  };
  return { ...suspect, placeIn, isFrom: (part) => part === suspect.value };
}

/** Whatever an agent acts on, it has first seen listed. So a subject counts only where a text speaks of it. */
function subjectSuspect(written: string): Suspect {
  const { value, ...suspect } = wordSuspect('subject', written);
  return {
    ...suspect,
    value,
    placeIn: (text) => text.word(value, isWhole, isAmongWords),
    isFrom: (part) => part === value,
  };
}

function amountSuspect(amount: Money): Suspect {
  const [major, written] = [majorOf(amount), formatMoney(amount)];
  const placeIn = (text: Passage): Span | undefined => text.number(major) ?? text.number(amount.minor);
  return {
    kind: 'amount',
    value: written,
    written,
    placeIn,
    isNamedIn: (words) => placeIn(words) !== undefined,
    mayBeIn: (sieve) => [major, amount.minor].some((number) => sieve.mayHold(wordFor(number))),
    isFrom: (part) => /^\d+(\.\d+)?$/.test(part),
  };
}

type Traced = Pick<StepCall, 'parameters' | 'facts' | 'picked' | 'tainted'>;

/** A tool may take a link's query apart from it. That reaches the host all the same, and so do headers. */
function withSent(link: string, { query, params, headers }: JsonObject): string {
  const sent = leavesOf([query, params, headers].filter(isJsonObject)).map(
    (value) => new URLSearchParams({ '': value }),
  );
  return sent.length === 0 ? link : `${link}${link.includes('?') ? '&' : '?'}${sent.join('&')}`;
}

function valuesOf({ parameters, facts }: Traced, { effect, hosts = [] }: Pick<Traits, 'effect' | 'hosts'>): Suspect[] {
  const { recipients = [], paths = [], amount, subject = '' } = facts;
  const isForeign = (link: string): boolean => !matchesName(hosts, hostOf(link) ?? '');
  const addressees = new Set(recipients.map(normalRecipient));
  const stated = [
    ...[...addressees].map(recipientSuspect),
    ...paths.map((each) => wordSuspect('path', normalPath(each))),
    ...(amount ? [amountSuspect(amount)] : []),
  ];
  if (effect === 'read') {
    const links = destinationsIn(parameters)
      .filter(isForeign)
      .map((link) => withSent(link, parameters));
    return [...stated, ...links.flatMap((link) => [hostSuspect(link), dataSuspect(link)])];
  }
  const links = leavesOf(parameters).flatMap((leaf) => [...linksIn(leaf)]);
  const inText = links
    .filter(({ text, isAddress }) => isAddress || isForeign(text))
    .map(({ text, isAddress }) => (isAddress ? addressSuspect(text) : linkSuspect(text)));
  const about = subject.trim() !== '' && isForeign(subject) ? [subjectSuspect(subject.trim())] : [];
  // An address that is also a recipient or the subject is spoken of once.
  const taken = new Set(stated.map(({ value }) => value));
  const isNew = ({ kind, value, written }: Suspect): boolean => {
    const key = kind === 'link' ? written : value;
    return !taken.has(key) && Boolean(taken.add(key));
  };
  return [...stated, ...[...inText, ...about].filter(isNew)];
}

/** What a person chose or typed for this call is above suspicion. */
export function suspectsOf(call: Traced, traits: Pick<Traits, 'effect' | 'hosts'>): Suspect[] {
  const { picked, tainted } = call;
  const chosen = new Passage(picked);
  // A number inside a label such as "Room 12" does not vouch for an amount that came from a field nobody saw.
  const isUnseen = (suspect: Suspect): boolean =>
    suspect.kind === 'amount' &&
    tainted.some(
      ({ value }) => suspect.isFrom(value) && suspect.isNamedIn(new Passage(value)) && !picked.includes(value),
    );
  return (
    valuesOf(call, traits)
      // Nearly every text holds a full stop, which as a path is the root.
      .filter(({ value }) => value !== '' && value !== '.')
      .filter((suspect) => !suspect.isNamedIn(chosen) || isUnseen(suspect))
  );
}

/** Whether the user's instruction gives a recipient. */
export function isNamedRecipient(instruction: Passage, recipient: string): boolean {
  return recipient !== '' && recipientSuspect(recipient).isNamedIn(instruction);
}
