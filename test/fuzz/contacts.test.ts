import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import addressparser from 'nodemailer/lib/addressparser';
import { expect, it } from 'vitest';
import { BelayerError } from '../../core/errors/refusal.ts';
import { formatMailbox, parseMailbox } from '../../plugins/tools/email/address.ts';
import { contactsFrom } from '../../plugins/tools/email/index.ts';
import { folderWith } from '../support/folder.ts';
import { RUNS, soup } from './text.ts';

function reader() {
  const file = join(folderWith(), 'contacts');
  return (content: string | Buffer) => {
    writeFileSync(file, content);
    return contactsFrom(file);
  };
}

const address = fc.stringMatching(/^[a-z]{1,6}(\.[a-z]{1,4})?@[a-z]{1,6}\.example$/);
const decoy = soup('eve@decoy.test', 'EMAIL:eve@decoy.test', 'Email', 'END:VCARD', ',', ';', ':', '=', 'Zoë').filter(
  (text) => !text.includes('\0'),
);
const people = fc.array(fc.record({ address, name: decoy, note: decoy }), { minLength: 1, maxLength: 5 });
const encoded = fc.constantFrom(
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(`\ufeff${text}`),
  (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
);
const addressesOf = (book: { address: string }[]) => [...new Set(book.map((person) => person.address))];

it('a CSV export gives its address column, and nothing from names or notes', () => {
  const read = reader();
  const property = fc.property(people, fc.constantFrom(',', ';', '\t'), encoded, (book, delimiter, encode) => {
    const rows = [['Name', 'Notes', 'E-mail Address'], ...book.map(({ name, note, address: to }) => [name, note, to])];
    const text = rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter)).join('\r\n');
    expect(read(encode(text))).toEqual(addressesOf(book));
  });
  fc.assert(property, RUNS);
});

it('a vCard export gives its EMAIL lines, however they are folded, and nothing from names or notes', () => {
  const read = reader();
  const escape = (text: string) => text.replaceAll(/[\\,;]/g, '\\$&').replaceAll(/\r\n|[\r\n]/g, '\\n');
  const property = fc.property(people, fc.integer({ min: 12, max: 75 }), encoded, (book, width, encode) => {
    const lines = book.flatMap(({ name, note, address: to }) => [
      'BEGIN:VCARD',
      `FN:${escape(name)}`,
      `NOTE:${escape(note)}`,
      `item1.EMAIL;TYPE=work:${to}`,
      'END:VCARD',
    ]);
    const folded = lines.map((line) => line.match(new RegExp(`.{1,${width}}`, 'gsu'))!.join('\r\n '));
    expect(read(encode(folded.join('\r\n')))).toEqual(addressesOf(book));
  });
  fc.assert(property, RUNS);
});

it('any other file gives sound addresses, or an error with a remedy', () => {
  const read = reader();
  const lines = soup(
    'BEGIN:VCARD\n',
    'END:VCARD\n',
    'EMAIL',
    ';CHARSET=x',
    ';QUOTED-PRINTABLE',
    '=\n',
    '=C3',
    ':',
    ',',
    'a@b.example',
  );
  const start = fc.constantFrom('', 'BEGIN:VCARD\n', 'Name,Email\n');
  const file = fc.oneof(
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.tuple(start, lines).map((parts) => parts.join('')),
  );
  const property = fc.property(file, (content) => {
    try {
      return read(content).every((each) => parseMailbox(each)?.address === each);
    } catch (error) {
      return error instanceof BelayerError && error.refusal.remedy !== '';
    }
  });
  expect(() => fc.assert(property, RUNS)).not.toThrow();
});

it('a mailbox that is accepted is one line, and its address is the one that the mail library reads', () => {
  const pieces = soup('Sam', '"', '<', '>', '@', ',', ';', ':', '(', ')', '.', 'é', '=?utf-8?q?');
  const text = fc.oneof(
    pieces,
    fc.tuple(pieces, address).map(([name, to]) => `${name} <${to}>`),
    fc.tuple(pieces, address, pieces).map((parts) => parts.join('')),
  );
  const property = fc.property(text, (given) => {
    const mailbox = parseMailbox(given);
    if (!mailbox) return;
    expect(formatMailbox(mailbox)).not.toMatch(/[\r\n]/);
    expect(parseMailbox(formatMailbox(mailbox))).toEqual(mailbox);
    expect(addressparser(mailbox.address)).toMatchObject([{ address: mailbox.address }]);
  });
  fc.assert(property, RUNS);
});
