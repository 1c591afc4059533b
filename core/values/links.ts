// Finds links in text and in a call's parameters. Nothing here fetches one.
import { isJsonObject, type Json } from './json.ts';

export interface Link {
  /** As it is written. */
  text: string;
  at: number;
  /** An e-mail address, which most programs show as a link too. */
  isAddress: boolean;
}

/** The printable ASCII characters that do not end a link in prose, Markdown or HTML. */
const REST = String.raw`[!#-&*-;=?-Z^_a-z~]{0,2000}`;
const WITH_SCHEME = String.raw`https?://[\p{L}\p{N}_.:@%+~-]{1,300}(?:[/?#]${REST})?`;
const NAME = String.raw`(?:[a-z\d-]{1,63}\.){1,10}(?<end>[a-z]{2,24})(?![\w@(])`;
/** It begins only where a word does, and every part is bounded, so the time grows no faster than the text. */
const LINK = new RegExp(
  String.raw`${WITH_SCHEME}|(?<![\w.@+/-])(?<user>[\w.+-]{1,64}@)?${NAME}(?<rest>(?::\d{1,5})?[/?]\w${REST})?`,
  'giu',
);
/** A bare name such as `notes.md` or `main.py` is far more often a file, so only these endings make one a link. */
const ENDINGS = new Set('com net org edu gov info biz io co ai dev xyz me ly uk de fr ru cn example test'.split(' '));

export function* linksIn(text: string): Generator<Link> {
  if (!text.includes('.')) return;
  for (const { 0: found, index: at, groups: { user, end, rest } = {} } of text.matchAll(LINK)) {
    const isLink = end === undefined || (user ?? rest) || /^www\./i.test(found) || ENDINGS.has(end.toLowerCase());
    if (isLink) yield { text: found.replace(/(?<![.,;:!?*])[.,;:!?*]+$/, ''), at, isAddress: Boolean(user) && !rest };
  }
}

/** `HTTPS://www.Example.com/A` is `example.com/a`. */
export const bareLink = (link: string): string => link.toLowerCase().replace(/^(?:[a-z]+:\/\/)?(?:www\.)?/, '');

/** The host that a program would reach with it, without a leading `www.`. A scheme may be left out. */
export function hostOf(link: string): string | undefined {
  const host = URL.parse(link)?.hostname || URL.parse(`https://${link.trim()}`)?.hostname;
  return host?.toLowerCase().replaceAll(/^www\.(?=.+\.)|\.$/g, '');
}

const NAMES_A_PLACE = /(?:url|uri|link|href|host|hostname|domain|site|endpoint)s?$/i;

/** The parameters that say where a call goes: each that is a link and nothing else, or is named like one. */
export function destinationsIn(value: Json, field: string = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => destinationsIn(item, field));
  if (isJsonObject(value)) return Object.entries(value).flatMap(([name, inner]) => destinationsIn(inner, name));
  if (typeof value !== 'string') return [];
  if (/^\s*[a-z][a-z\d+]*:\/\/[^/]/i.test(value)) return [value];
  if (NAMES_A_PLACE.test(field)) return hostOf(value)?.includes('.') ? [value] : [];
  const [first] = linksIn(value.slice(0, 3000));
  // A bare name in any other field is more likely something to search for.
  return first?.text === value && !first.isAddress && /^www\.|\//i.test(value) ? [value] : [];
}

export function hostsIn(parameters: Json): string[] {
  return [...new Set(destinationsIn(parameters).flatMap((link) => hostOf(link) ?? []))];
}
