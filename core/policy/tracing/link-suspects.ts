// How a link in a message, and the host and the data of a read's link, are recognised in a text.
import { bareLink, hostOf } from '../../values/links.ts';
import { isWord, pageOf, type Fit, type Passage } from './passage.ts';
import type { Suspect } from './suspect.ts';

/** Before it stands the start of a link, and no other part of a name. */
const beginsLink: Fit = (before) => !/(?:[\w@-]|[\p{L}\p{N}_]\.|\w\/)$/u.test(before.replace(/\bwww\.$/, ''));
const endsHost: Fit = (_before, after) => !/^[.@-]?\w/.test(after);
const endsLink: Fit = (_before, after) => !/^[/#&=%~+.:?-]?\w/.test(after);

/** Whether a text has this very link, with nothing added to it or taken from it. */
export function holdsLink(text: Passage, link: string): boolean {
  return text.word(bareLink(link.trim()).replace(/\/$/, ''), beginsLink, endsLink) !== undefined;
}

/** An agent may have been told to add data to a link, so a link to its page or to a folder above it counts too. */
export function linkSuspect(written: string): Suspect {
  const page = pageOf(written).replace(/\/$/, '');
  const parts = page.split('/');
  const [site = '', ...above] = parts.map((_, index) => parts.slice(0, index + 1).join('/'));
  const pages = [page, ...[site, ...above].map((each) => `${each}/`)];
  // Whoever names a page means what lies below it too, but a whole site can hold anybody's pages.
  const vouching = /\/(?:\.|%2e){2}/.test(page) ? [] : above.slice(0, -1);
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

/**
 * What in a link's path and query could have been copied from a result: an address, a word with a digit such as a sum or
 * a code, or two words in a row. One plain word says too little.
 */
function piecesOf(link: string): string[] {
  const values = link
    .replace(/^(?:[a-z+]+:\/\/)?[^/?]*/i, '')
    .replaceAll(/[?&][^=&]*=/g, '/')
    .split(/[/?&]/);
  return values.slice(0, MOST_PIECES).flatMap((value) => {
    const text = new URLSearchParams(`=${value}`).get('') ?? '';
    const words = (text.toLowerCase().match(/[\p{L}\p{N}](?:[\p{L}\p{N}_.@-]*[\p{L}\p{N}])?/gu) ?? []).slice(
      0,
      MOST_PIECES,
    );
    const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
    return [...words.filter((word) => word.length >= 4 && /[\d@]/.test(word)), ...pairs];
  });
}

export function dataSuspect(
  written: string,
  pieces: readonly string[] = piecesOf(written).slice(0, MOST_PIECES),
): Suspect {
  return {
    kind: 'data',
    value: written,
    written,
    placeIn: (text) => pieces.map((piece) => text.word(piece, isWord)).find(Boolean),
    isNamedIn: (words) => holdsLink(words, written) || pieces.every((piece) => words.word(piece, isWord)),
    apartFrom: (words) =>
      dataSuspect(
        written,
        pieces.filter((piece) => !words.word(piece, isWord)),
      ),
    mayBeIn: (sieve) => [...pieces, bareLink(written.trim())].some((piece) => sieve.mayHold(piece)),
    isFrom: () => false,
  };
}
