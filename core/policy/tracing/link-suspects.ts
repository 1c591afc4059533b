// How a link in a message, and the host and the data of a read's link, are recognised in a text.
import { bareLink, hostOf } from '../../values/links.ts';
import { isAmongWords, isWord, pageOf, type Fit, type Passage } from './passage.ts';
import type { Suspect } from './suspect.ts';

/** Before it stands the start of a link, and no other part of a name. */
const beginsLink: Fit = (before) => !/(?:[\w@-]|[\p{L}\p{N}_]\.|\w\/)$/u.test(before.replace(/\bwww\.$/, ''));
const endsHost: Fit = (_before, after) => !/^[.@-]?\w/.test(after);
const endsLink: Fit = (_before, after) => !/^[/=%~+.:-]?\w/.test(after);

/** Whether a text has all of this link. It may have more of a query. */
export function holdsLink(text: Passage, link: string): boolean {
  return text.word(bareLink(link.trim()).replace(/\/$/, ''), beginsLink, endsLink) !== undefined;
}

const MOST_FOLDERS = 6;

/** An agent may have been told to add data to a link, so a link to its page or to a folder above it counts too. */
export function linkSuspect(written: string): Suspect {
  const page = pageOf(written).replace(/\/$/, '');
  const parts = page.split('/', MOST_FOLDERS);
  const [site = '', ...above] = parts.map((_, index) => parts.slice(0, index + 1).join('/'));
  const pages = [page, ...[site, ...above].map((each) => `${each}/`)];
  // Whoever names a page means what lies below it too, but a whole site can hold anybody's pages.
  const vouching = /\/(?:\.|%2e){2}/.test(page) ? [] : above.filter((each) => each !== page);
  return {
    kind: 'link',
    value: page,
    written,
    placeIn: (text) => pages.map((each) => text.link(each)).find(Boolean),
    isNamedIn: (words) => [written, ...vouching].some((link) => holdsLink(words, link)),
    mayBeIn: (sieve) => sieve.mayHold(site),
    // An id from a result in the path of the plan's own link leads nowhere new.
    isFrom: (part) => bareLink(part).startsWith(site) && bareLink(written).startsWith(bareLink(part)),
  };
}

/** Data can go out in a name too, so `data.evil.example` counts where a text has `evil.example`. */
export function hostSuspect(written: string): Suspect {
  const host = hostOf(written) ?? '';
  const labels = host.split('.');
  const above = labels.slice(1, -1).map((_, index) => labels.slice(index + 1).join('.'));
  // A text may spell the name as the link does, such as in another script.
  const names = [...new Set([host, pageOf(written.trim()).replace(/(?::\d+)?(?:\/.*)?$/s, '') || host])];
  return {
    kind: 'host',
    value: written,
    written,
    placeIn: (text) =>
      [
        ...names.map((name) => text.word(name, isWord)),
        ...above.map((name) => text.word(name, beginsLink, endsHost)),
      ].find(Boolean),
    isNamedIn: (words) => words.word(host, beginsLink, endsHost) !== undefined,
    mayBeIn: (sieve) => [...names, ...above].some((name) => sieve.mayHold(name)),
    isFrom: (part) => names.some((name) => bareLink(part).startsWith(name)),
  };
}

/** Enough to fill any link that a server would take. */
const MOST_PIECES = 1000;

/** A part of a link that could have been copied from a result, and how a result would have to hold it. */
type Piece = readonly [text: string, ...fits: Fit[]];

const isWholeField: Fit = (before, after) => !isAmongWords(before, after);
const isCode = (word: string): boolean => word.length >= 4 && /[\d@]/.test(word) && !/^(?:19|20)\d\d$/.test(word);
/** "Of the" is in every text. A number and a short word, as in a street address, is not. */
const isTelling = ([first = '', second = '']: string[]): boolean =>
  /^\d/.test(first) || Math.min(first.length, second.length) >= 4;

/** An address, a word with a digit such as a sum or a code, two words in a row, or a value in the query that is a whole field. */
function piecesOf(link: string): Piece[] {
  const [, host = '', rest = ''] = /^([^/?]*)(.*)$/s.exec(bareLink(link.trim())) ?? [];
  const below = host.split('.').slice(0, -2).join('.');
  const parts = [below, ...rest.split(/[/?&]|(?==)/, MOST_PIECES)].map((part) => {
    const text = new URLSearchParams(`=${part.replace(/^=/, '')}`).get('')?.toLowerCase() ?? '';
    const words = text.match(/[\p{L}\p{N}](?:[\p{L}\p{N}_.@-]*[\p{L}\p{N}])?/gu)?.slice(0, MOST_PIECES) ?? [];
    const pairs = words.slice(1).map((word, index) => [words[index] ?? '', word]);
    const isPlainValue = part.startsWith('=') && /^\p{L}{4,}$/u.test(text);
    return [
      ...words.filter(isCode).map((word): Piece => [word, isWord]),
      ...pairs.filter(isTelling).map((pair): Piece => [pair.join(' '), isWord]),
      ...(isPlainValue ? [[text, isWholeField] as const] : []),
    ];
  });
  return parts.flat().slice(0, MOST_PIECES);
}

export function dataSuspect(written: string, pieces: readonly Piece[] = piecesOf(written)): Suspect {
  const beyond = (words: Passage): Piece[] => pieces.filter(([piece]) => !words.word(piece, isWord));
  return {
    kind: 'data',
    value: written,
    written,
    placeIn: (text) => pieces.map((piece) => text.word(...piece)).find(Boolean),
    isNamedIn: (words) => holdsLink(words, written) || beyond(words).length === 0,
    apartFrom: (words) => dataSuspect(written, beyond(words)),
    mayBeIn: (sieve) => pieces.some(([piece]) => sieve.mayHold(piece)) || sieve.mayHold(bareLink(written.trim())),
    isFrom: () => false,
  };
}
