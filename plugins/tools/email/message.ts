import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import type { Preview } from '../../../core/tool/types.ts';
import { listed } from '../listed.ts';
import { fitsHeader, formatMailbox, parseMailbox, type Mailbox } from './address.ts';

const ADDRESS_REMEDY = 'Write one address, as sam@example.com or Sam <sam@example.com>, or a list of them.';

const address = z.string().refine((text) => parseMailbox(text), `This is not an e-mail address.\n${ADDRESS_REMEDY}`);

function addresses(list: z.ZodArray<typeof address>): z.ZodType<string | string[], string | string[]> {
  return z.union([address, list.max(1000)], { error: `An address is needed here.\n${ADDRESS_REMEDY}` });
}

const line = z
  .string()
  .max(998)
  .refine(fitsHeader, 'This must be one line of plain text.\nRemove line breaks, control characters and =?…?= words.');

const attachment = strictObject({
  filename: line.min(1).regex(/^[^/\\]*$/, 'This is a name, not a path.\nLeave out the folders.'),
  content: z.string().describe('The content itself. Files and URLs are never read'),
  encoding: z.enum(['utf8', 'base64']).optional().describe('How `content` is written. Default utf8'),
  content_type: z
    .string()
    .regex(/^[\w.+-]+\/[\w.+-]+$/, 'This is not a media type.\nWrite one such as application/pdf.')
    .optional()
    .describe("Default: by the filename's extension"),
}).refine(({ content, encoding }) => encoding !== 'base64' || /^[A-Za-z0-9+/\s]*(=\s*){0,2}$/.test(content), {
  path: ['content'],
  error: 'This is not base64.\nEncode it, or leave out `encoding` to send it as text.',
});
type Attachment = z.output<typeof attachment>;

export const messageSchema = strictObject({
  to: addresses(z.array(address).min(1, `There is no recipient.\n${ADDRESS_REMEDY}`)),
  cc: addresses(z.array(address)).optional(),
  bcc: addresses(z.array(address)).optional(),
  subject: line,
  body: z.string().describe('Plain text'),
  attachments: z.array(attachment).max(100).optional(),
});
export type Message = z.output<typeof messageSchema>;

export function mailboxes(field: string | string[] = []): Mailbox[] {
  return [field].flat().flatMap((text) => parseMailbox(text) ?? []);
}

/** Everyone who gets it, once each, as bare lower-case addresses. */
export function recipientsOf({ to, cc, bcc }: Message): string[] {
  return [...new Set([to, cc, bcc].flatMap((field) => mailboxes(field)).map((each) => each.address.toLowerCase()))];
}

export function bytesOf({ content, encoding }: Attachment): Buffer {
  return Buffer.from(content, encoding ?? 'utf8');
}

export function previewOf(message: Message, from: Mailbox): Preview {
  const headers = Object.entries({ To: message.to, Cc: message.cc, Bcc: message.bcc })
    .map(([label, field]) => ({ label, value: mailboxes(field).map(formatMailbox).join(', ') }))
    .filter(({ value }) => value !== '');
  return {
    summary: `E-mail "${message.subject}" to ${listed(recipientsOf(message))}`,
    consequence: 'The message is sent, and cannot be recalled',
    details: [
      { label: 'From', value: formatMailbox(from) },
      ...headers,
      { label: 'Subject', value: message.subject },
      { label: 'Body', value: message.body },
      ...(message.attachments ?? []).map((each) => ({ label: 'Attachment', value: describe(each) })),
    ],
  };
}

function describe(file: Attachment): string {
  const bytes = bytesOf(file);
  const heading = `${file.filename} (${file.content_type ? `${file.content_type}, ` : ''}${bytes.length} bytes)`;
  // Text is shown however it was encoded, so that base64 cannot hide it from the approver.
  const isText = isUtf8(bytes) && !bytes.includes(0);
  return `${heading}\n${isText ? bytes.toString() : `SHA-256 ${createHash('sha256').update(bytes).digest('hex')}`}`;
}
