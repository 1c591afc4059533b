// Where a call's values came from, as flags. The first line of each says what and from which tool, and the rest quote it.
import type { Flag } from '../../tool/types.ts';
import { listed } from '../../values/prose.ts';
import { MOST_NAMED } from '../flags.ts';
import type { Suspect } from './suspect.ts';

/** A value of a call, and the output that has it. */
export interface Origin extends Pick<Suspect, 'kind' | 'value'> {
  /** Masked, such as `the recipient eve@example.com`. */
  name: string;
  /**
   * A `reference` brought it in, or the output has a `mention` of it. A read's link is `followed` if the output has all of
   * it, so that nothing has been added. A recipient from `nowhere` is in no output, and has no tool.
   */
  how: 'reference' | 'mention' | 'followed' | 'nowhere';
  tool: string;
  /** Masked. Null where there are none, or they may not be shown. */
  words: string | null;
}

const outsiders = (tools: string): string => `the output of ${tools}, which outsiders can write`;

const HEADLINES = {
  untrusted_source: (tools, names) => `Taken from ${outsiders(tools)}: ${names}.`,
  unexplained_recipient: (_, names) =>
    `Neither the user nor any tool gave ${names}, and the session has read text that outsiders can write.`,
  untrusted_host: (tools, names) =>
    `It could carry data to ${names}, taken from ${outsiders(tools)}. Its link is not as it was written there.`,
  data_in_link: (tools, names) => `Its link carries a part of the output of ${tools} to ${names}.`,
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
    const quotes = own.slice(0, MOST_NAMED).flatMap(({ tool, words }) => (words === null ? [] : `${tool}: “${words}”`));
    return { code, message: [HEADLINES[code](all('tool'), all('name')), ...new Set(quotes)].join('\n') };
  });
}
