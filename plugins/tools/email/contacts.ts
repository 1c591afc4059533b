import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { refuse } from '../../../core/errors/refusal.ts';
import { defineTool } from '../../../core/tool/define.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { reasonOf } from '../reason.ts';
import { formatMailbox, parseMailbox, type Mailbox } from './address.ts';
import { ASSUMED_WARNING, bookText, isVcard } from './book-text.ts';
import { readCsv } from './csv.ts';
import type { Entry } from './entry.ts';
import { readVcards } from './vcard.ts';

export type ContactsFile = string | URL;

function entriesIn(file: ContactsFile): { entries: Entry[]; isAssumed: boolean } {
  try {
    const { text, isAssumed } = bookText(readFileSync(file));
    if (text.includes('\0')) throw new Error('It is not a text file.');
    return { entries: isVcard(text) ? readVcards(text) : readCsv(text), isAssumed };
  } catch (error) {
    return refuse(
      'invalid_config',
      `The contacts in ${String(file)} cannot be read. ${reasonOf(error).replace(/\.?$/, '.')}`,
      'Give the path of an address book exported as vCard or CSV.',
    );
  }
}

/** Google joins several addresses in one cell with `:::`, and people with commas or semicolons. */
function splitAddresses(cell: string): string[] {
  const texts = parseMailbox(cell) ? [cell] : cell.split(/:::|[;,\r\n]/);
  return texts.map((text) => text.trim().replace(/^(mailto|smtp):/i, '')).filter(Boolean);
}

interface Book {
  mailboxes: Mailbox[];
  skipped: { name: string; value: string }[];
  isAssumed: boolean;
}

const NO_BOOK: Book = { mailboxes: [], skipped: [], isAssumed: false };

function readBook(file: ContactsFile): Book {
  const { entries, isAssumed } = entriesIn(file);
  const mailboxes = new Map<string, Mailbox>();
  const skipped = [];
  for (const entry of entries) {
    const name = entry.name
      .normalize()
      .replaceAll(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    for (const value of entry.addresses.flatMap(splitAddresses)) {
      const found = parseMailbox(value);
      if (!found) skipped.push({ name, value });
      else {
        const mailbox = { name: name || found.name, address: found.address.toLowerCase() };
        mailboxes.set(JSON.stringify(mailbox), mailbox);
      }
    }
  }
  return { mailboxes: [...mailboxes.values()], skipped, isAssumed };
}

/** Every address in a vCard or CSV export, once each and in lower case, for a user's `contacts` in the config. */
export function contactsFrom(file: ContactsFile): string[] {
  return [...new Set(readBook(file).mailboxes.map(({ address }) => address))];
}

function fold(text: string): string {
  return text.normalize('NFKD').replaceAll(/\p{M}/gu, '').toLowerCase();
}

/** A name that could not stand in a header is left out, so that the result always fits `to`. */
function recipientOf(mailbox: Mailbox): string {
  const text = formatMailbox(mailbox);
  return parseMailbox(text)?.address === mailbox.address ? text : mailbox.address;
}

const input = strictObject({
  query: z.string().default('').describe('Words that must all be in the name or the address'),
  limit: z.int().positive().max(1000).default(50),
});
const output = z.object({
  contacts: z.array(
    z.object({ name: z.string(), address: z.string(), mailbox: z.string().describe('Sam <sam@example.com>') }),
  ),
  truncated: z.boolean(),
  skipped: z.array(z.object({ name: z.string(), value: z.string() })).describe('Matches whose address is not valid'),
  warning: z.string().optional().describe('Given if the names may have been read in the wrong encoding'),
});

export function contactsTool<Name extends string>(
  pack: Name,
  fileOf: (user: string) => ContactsFile | undefined,
): ToolOf<`${Name}.contacts`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${pack}.contacts`,
    description: "Look people up in the user's address book",
    effect: 'read',
    input,
    output,
    apply({ query, limit }, { user }) {
      const file = fileOf(user);
      const { mailboxes, skipped, isAssumed } = file === undefined ? NO_BOOK : readBook(file);
      const words = fold(query).split(/[\s,]+/);
      const matches = (text: string): boolean => words.every((word) => fold(text).includes(word));
      const found = mailboxes.filter(({ name, address }) => matches(`${name} ${address}`));
      return {
        contacts: found.slice(0, limit).map((mailbox) => ({ ...mailbox, mailbox: recipientOf(mailbox) })),
        truncated: found.length > limit,
        skipped: skipped.filter(({ name, value }) => matches(`${name} ${value}`)).slice(0, limit),
        ...(isAssumed && { warning: ASSUMED_WARNING }),
      };
    },
  });
}
