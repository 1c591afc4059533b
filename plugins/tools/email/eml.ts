import type { AddressObject } from 'mailparser';
import type { SendMailOptions } from 'nodemailer';
import MailComposer from 'nodemailer/lib/mail-composer';
import { markedEncoding, textOf } from '../../../core/document/text.ts';
import { check } from '../../../core/errors/problem.ts';
import { formatProblem } from '../../../core/errors/refusal.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import { formatMailbox } from './address.ts';
import { messageSchema, type Message } from './message.ts';

export function writeEml(mail: SendMailOptions): Promise<Buffer> {
  // X-Unsent asks a mail program to open the file for editing.
  const message = new MailComposer({ ...mail, headers: { 'X-Unsent': '1' } }).compile();
  message.keepBcc = true;
  return message.build();
}

function addressesOf(field: AddressObject | AddressObject[] = []): string[] {
  return [field]
    .flat()
    .flatMap(({ value }) => value.flatMap((each) => each.group ?? each))
    .map(({ name, address }) => (address ? formatMailbox({ name, address }) : name));
}

/** A person may have edited the file, so it is held to the same rules as a plan's message. */
export async function readEml(bytes: Buffer): Promise<Message> {
  // It is slow to load, and only drafts need it.
  const { simpleParser } = await import('mailparser');
  // Editors on Windows may add a byte order mark, which would hide the first header.
  const marked = markedEncoding(bytes);
  const mail = await simpleParser(marked ? textOf(bytes, marked) : bytes, {
    skipTextToHtml: true,
    skipImageLinks: true,
  });
  if (mail.html)
    throw new NotApplied(
      'The draft now has HTML, which is not sent. Save it as plain text, or send it from your mail program.',
    );
  const checked = check(messageSchema, {
    to: addressesOf(mail.to),
    cc: addressesOf(mail.cc),
    bcc: addressesOf(mail.bcc),
    subject: mail.subject ?? '',
    body: mail.text ?? '',
    attachments: mail.attachments.map(({ filename = 'attachment', content, contentType }) => ({
      filename,
      content: content.toString('base64'),
      encoding: 'base64',
      content_type: contentType,
    })),
  });
  if (checked.ok) return checked.value;
  throw new NotApplied(`The draft cannot be sent. ${checked.problems.map(formatProblem).join(' ')}`);
}
