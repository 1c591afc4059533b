// Where a call's values came from, as flags. The first line of each says what and from which tool, and the rest quote it.
import { maskText } from '../../mask/mask.ts';
import { SECRET } from '../../mask/spans.ts';
import type { Flag } from '../../tool/types.ts';
import { hostOf } from '../../values/links.ts';
import { listed, shortened } from '../../values/prose.ts';
import { MOST_NAMED } from '../flags.ts';
import type { Passage } from './passage.ts';
import { isOfRead, type Suspect } from './suspect.ts';

/** Where a value was found. */
export interface Source {
  /**
   * A `reference` brought it in, or the output has a `mention` of it. A read's link is `followed` if the output has all of
   * it, so that nothing has been added. A recipient from `nowhere` is in no output, and has no tool.
   */
  how: 'reference' | 'mention' | 'followed' | 'nowhere';
  tool: string;
  /** What may be quoted of the output. */
  shown?: () => Passage;
  /** The part of the output that a read's link holds. */
  carried?: string;
}

/** A value of a call and its source, in words that are masked. */
export interface Origin extends Pick<Suspect, 'kind' | 'value'>, Pick<Source, 'how' | 'tool'> {
  /** Such as `the recipient eve@example.com`. */
  name: string;
  /** Empty where there are none, or they may not be shown. */
  words: string;
}

/** Only a few are shown, and which ones depends on who is known. That is found out later. */
const MOST_QUOTED = 50;

/** `secrets` are the call's own. A part of one is neither named nor quoted. */
export function originsFrom(
  suspects: readonly Suspect[],
  sources: ReadonlyMap<Suspect, Source>,
  secrets: readonly string[],
): Origin[] {
  const found = suspects.flatMap((suspect) =>
    sources.has(suspect) ? { suspect, ...(sources.get(suspect) as Source) } : [],
  );
  const lowered = found.length > 0 ? secrets.map((secret) => secret.toLowerCase()) : [];
  const longest = lowered.reduce((most, { length }) => Math.max(most, length), 0);
  const isHidden = (text: string): boolean => lowered.some((secret) => secret.includes(text.toLowerCase()));
  const hide = (text: string): string => maskText(text, { fields: [], values: secrets });
  const spelt = (text: string): string =>
    isHidden(text) ? SECRET : shortened(hide(text), 200).replaceAll(/\s+/g, ' ');
  return found.map(({ suspect, how, tool, shown, carried }, index): Origin => {
    const { kind, value, written } = suspect;
    const what = isOfRead(suspect) ? `the host ${spelt(hostOf(written) ?? '')}` : `the ${kind} ${spelt(written)}`;
    const text = index < MOST_QUOTED && !isHidden(written) ? shown?.() : undefined;
    const place = text && suspect.placeIn(text);
    const name = carried === undefined ? what : `“${isHidden(written) ? SECRET : spelt(carried)}” to ${what}`;
    return { kind, value, how, tool, name, words: place ? text.around(place, hide, longest) : '' };
  });
}

const outsiders = (tools: string): string => `the output of ${tools}, which outsiders can write`;

const HEADLINES = {
  untrusted_source: (tools, names) => `Taken from ${outsiders(tools)}: ${names}.`,
  unexplained_recipient: (_, names) =>
    `Neither the user nor any tool gave ${names}, and the session has read text that outsiders can write.`,
  untrusted_host: (tools, names) =>
    `It could carry data to ${names}, taken from ${outsiders(tools)}. Its link is not as it was written there.`,
  data_in_link: (tools, names) => `Its link carries data from the output of ${tools}: ${names}.`,
  followed_link: (tools, names) => `It follows a link to ${names} from ${outsiders(tools)}.`,
} satisfies Record<string, (tools: string, names: string) => string>;

export const isTraced = ({ code }: Flag): boolean => Object.hasOwn(HEADLINES, code);

function codeOf({ kind, how }: Origin): keyof typeof HEADLINES {
  if (kind === 'host') return how === 'followed' ? 'followed_link' : 'untrusted_host';
  return kind === 'data' ? 'data_in_link' : how === 'nowhere' ? 'unexplained_recipient' : 'untrusted_source';
}

export function flagsFrom(origins: readonly Origin[]): Flag[] {
  return [...new Set(origins.map(codeOf))].map((code) => {
    const own = origins.filter((origin) => codeOf(origin) === code);
    const all = (field: 'tool' | 'name'): string => listed([...new Set(own.map((each) => each[field]))], MOST_NAMED);
    const quotes = own.slice(0, MOST_NAMED).flatMap(({ tool, words }) => (words === '' ? [] : `${tool}: “${words}”`));
    return { code, message: [HEADLINES[code](all('tool'), all('name')), ...new Set(quotes)].join('\n') };
  });
}
