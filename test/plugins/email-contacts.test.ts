import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contactsFrom, email, type EmailOptions } from '../../plugins/tools/email/index.ts';
import { checkTool, toolCall, toolNamed } from '../../runtime/testing/index.ts';
import { folderWith } from '../support/folder.ts';

const fileOf = (content: string | Buffer) => join(folderWith({ book: content }), 'book');
const toolFor = (contacts: EmailOptions['contacts']) =>
  toolNamed(email({ from: 'shop@example.com', contacts }), 'email.contacts');
const lookUp = (content: string | Buffer, parameters: object = {}) =>
  toolCall(toolFor(fileOf(content)), parameters).apply();

const ZOE = [
  { name: 'Zoë Müller', address: 'zoe@example.com' },
  { name: 'Zoë Müller', address: 'zm@work.example' },
];
const OUTLOOK =
  '"First Name","Middle Name","Last Name","E-mail Address","E-mail Type","E-mail Display Name","E-mail 2 Address","Notes"\r\n' +
  '"Zoë","","Müller","Zoe@Example.com","SMTP","Zoë (zoe@example.com)","zm@work.example","Met\r\nwith boss@example.com"\r\n';
const GOOGLE =
  'First Name,Last Name,Labels,E-mail 1 - Label,E-mail 1 - Value,Phone 1 - Value\n' +
  'Zoë,Müller,* myContacts,* Home,zoe@example.com ::: zm@work.example,555\nNo,Address,,,,556\n';
const APPLE =
  'BEGIN:VCARD\r\nVERSION:3.0\r\nN:Müller;Zoë;;;\r\nFN:Zoë Müller\r\nEMAIL;type=INTERNET;type=WORK:zm@work.example\r\n' +
  'item1.EMAIL;type=INTERNET;type=pref:zoe@exa\r\n mple.com\r\nitem1.X-ABLabel:_$!<Other>!$_\r\n' +
  'NOTE:Ask\\nEMAIL:boss@example.com\r\nPHOTO;ENCODING=b;TYPE=JPEG:AAAA\r\n AA==\r\nEND:VCARD\r\n';

test.each<[string, string | Buffer]>([
  ['a Google CSV', GOOGLE],
  [
    'an older Google CSV in UTF-16',
    Buffer.from(
      '\uFEFFName,Given Name,E-mail 1 - Type,E-mail 1 - Value\r\nZoë Müller,Zoë,*,zoe@example.com ::: zm@work.example',
      'utf16le',
    ),
  ],
  ['an Outlook CSV with a byte order mark', `\uFEFF${OUTLOOK}`],
  ['an Outlook CSV in a Windows code page', Buffer.from(OUTLOOK, 'latin1')],
  [
    'a German CSV',
    'sep=;\nVorname;Nachname;E-Mail-Adresse;E-Mail-Typ;E-Mail 2: Adresse\nZoë;Müller;zoe@example.com;SMTP;zm@work.example',
  ],
  ['a French CSV', 'Prénom;Nom;Adresse de messagerie;Courriel 2\nZoë;Müller;zoe@example.com;zm@work.example'],
  [
    'a Thunderbird file with tabs',
    'First Name\tLast Name\tDisplay Name\tPrimary Email\tSecondary Email\n\t\tZoë Müller\tzoe@example.com\tzm@work.example',
  ],
  [
    'a spreadsheet with a title',
    'Our e-mail list,\n\n NAME , EMAIL \n Zoë  Müller ,"zoe@example.com; zm@work.example"\n,\n',
  ],
  ['an Apple vCard 3.0', APPLE],
  ['a vCard in UTF-16', Buffer.from(`\uFEFF${APPLE}`, 'utf16le').swap16()],
  [
    'an Android vCard 2.1',
    'BEGIN:VCARD\nVERSION:2.1\nN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4D=C3=\n=BCller;Zo=C3=AB;;;\nEMAIL;PREF;HOME:zoe@example.com\nEMAIL;WORK:zm@work.example\nEND:VCARD\n',
  ],
  [
    'a vCard 4.0 in lower case',
    'begin:vcard\nversion:4.0\nfn:Zoë Müller\nemail;pref=2;label="a:b":mailto:zm@work.example\nemail;pref=1:zoe@example.com\nend:vcard',
  ],
])('%s is read', async (_kind, content) => {
  expect(await lookUp(content)).toMatchObject({ contacts: ZOE, skipped: [] });
  expect(contactsFrom(fileOf(content))).toEqual(ZOE.map(({ address }) => address));
});

test('a look-up ignores case and accents, gives recipients, and names what it left out', async () => {
  const book =
    'Name,Email\n"Müller, Zoë",zoe@example.com\nAl <Muller>,al@example.com\nJo Muller,/o=Exchange/cn=jo\nSam,sam@example.com';
  expect(await lookUp(book, { query: 'MULLER' })).toMatchObject({
    contacts: [{ mailbox: '"Müller, Zoë" <zoe@example.com>' }, { mailbox: 'al@example.com' }],
    skipped: [{ name: 'Jo Muller', value: '/o=Exchange/cn=jo' }],
  });
  expect(await lookUp(book, { limit: 1 })).toMatchObject({ contacts: [{}], truncated: true });
});

test('a vCard is read in the encoding that it names', async () => {
  const card = 'BEGIN:VCARD\nVERSION:2.1\nFN;CHARSET=SHIFT_JIS:\x95\x5c\x8e\xa6\nEMAIL:h@example.com\nEND:VCARD\n';
  const found = await lookUp(Buffer.from(card, 'latin1'));
  expect(found).toMatchObject({ contacts: [{ name: '表示' }] });
  expect(found).not.toHaveProperty('warning');
});

test('a look-up warns if the encoding had to be assumed, even when it finds nobody', async () => {
  const cyrillic = Buffer.from('Name,Email\n\xc8\xe2\xe0\xed,ivan@example.com', 'latin1');
  expect(await lookUp(cyrillic, { query: 'Иван' })).toMatchObject({
    contacts: [],
    warning: expect.stringContaining('save it as UTF-8'),
  });
  expect(await lookUp(OUTLOOK)).not.toHaveProperty('warning');
});

test('each user can have their own address book, or none', async () => {
  const file = fileOf(GOOGLE);
  const tool = toolFor((user) => (user === 'ann' ? file : undefined));
  expect(await toolCall(tool, {}, { user: 'ann' }).apply()).toMatchObject({ contacts: ZOE });
  expect(await toolCall(tool, {}, { user: 'bob' }).apply()).toMatchObject({ contacts: [] });
});

test.each([
  ['Name,Phone\nSam,555', 'has no column with a heading'],
  ['Name,Email\n"Sam,sam@example.com', 'Quote Not Closed'],
  ['BEGIN:VCARD\nFN:Sam', 'cut short'],
  ['PK\x03\x04\0\0', 'not a text file'],
])('the file %j stops the config from loading', (content, message) => {
  expect(() => toolFor(fileOf(content))).toThrow(message);
});

test('email.contacts keeps the tool contract', async () => {
  const file = fileOf(APPLE);
  expect(await checkTool(() => ({ tool: toolFor(file), parameters: {}, observe: () => readFileSync(file) }))).toContain(
    'apply works',
  );
});
