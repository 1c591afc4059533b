// Files as people save and type them: the clean result, or a message that names the cause.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { BelayerError } from '../../client/index.ts';
import { normalRecipient } from '../../core/policy/match.ts';
import { contactsFrom } from '../../plugins/tools/email/index.ts';
import { loadSettings } from '../../runtime/config/settings.ts';
import { folderWith } from '../support/folder.ts';

const saved = (content: string | Buffer) => join(folderWith({ file: content }), 'file');
const policyIn = async (content: string | Buffer) => (await loadSettings({ policy: saved(content) })).policy;
const policy = (window: string, amount: string) =>
  `cancel_window: ${window}\nrules:\n  - id: big\n    tier: 4\n    match:\n      amount_over: ${amount}\n`;
const CLEAN = policy('5m', '50.00 USD');

const SAVINGS: [string, (text: string) => string | Buffer][] = [
  ['a byte order mark', (text) => `\ufeff${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
];

test.each(SAVINGS)('a policy and contacts saved with %s give the clean result', async (_, save) => {
  expect(await policyIn(save(CLEAN))).toEqual(await policyIn(CLEAN));
  const contacts = save('Name;Email\nZoë;ZOE@EXAMPLE.COM\nSam;Sam <sam@example.com>\n');
  expect(contactsFrom(saved(contacts))).toEqual(['zoe@example.com', 'sam@example.com']);
});

test.each([
  ['5 min', '$50'],
  ['5MIN', '50 usd'],
])('%s is five minutes, and %s is fifty dollars', async (window, amount) => {
  const { cancel_window, rules } = await policyIn(policy(window, amount));
  expect(cancel_window).toBe(300_000);
  expect(rules.find(({ id }) => id === 'big')?.match?.amount_over).toEqual([{ minor: 5000, currency: 'USD' }]);
});

test.each(['SAM@EXAMPLE.COM', 'Sam <sam@example.com>'])('%s is the same recipient to a policy', (recipient) => {
  expect(normalRecipient(recipient)).toBe('sam@example.com');
});

const denying = (parameters: string) => `rules: [{ id: a, action: deny, match: { parameters: ${parameters} } }]`;

test.each([
  ['1,000 as an amount', policy('5m', '1,000'), 'could be read in two ways'],
  ['1,500 inside braces', denying('{ cents: 1,500 }'), 'cuts a number in two'],
  ['a leading zero', denying('{ zip: 01234 }'), '"01234" would lose its leading zero'],
  ['an id that is a number', CLEAN.replace('big', '1e3'), 'found a number. Put it in quotes'],
  ['a duplicate key', `${CLEAN}cancel_window: 0s\n`, '"cancel_window" is given twice'],
  ['a code fence', `\`\`\`yaml\n${CLEAN}\`\`\`\n`, 'Markdown code fence'],
  ['a comment in JSON', '// Ours\n{"rules":[]}', 'no // comments'],
  ['a no-break space', CLEAN.replace(': ', ':\u00a0'), 'no-break space'],
  ['an empty file', '', 'is empty'],
])('%s is refused by name', async (_, text, cause) => {
  const { message, problems } = (await policyIn(text).catch((error: unknown) => error)) as BelayerError;
  expect([message, ...problems.map((each) => `${each.message} ${each.remedy}`)].join('\n')).toContain(cause);
});
