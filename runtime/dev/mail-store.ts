import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AddressObject } from 'mailparser';
import { readState, writeState } from '../process/state-file.ts';

/** One message, as `GET /messages` gives it. */
export interface CaughtMail {
  id: string;
  received_at: string;
  message_id: string;
  from: string;
  to: string;
  cc: string;
  /** The envelope's addresses, so blind copies too. */
  recipients: string[];
  subject: string;
  text: string;
  attachments: { filename: string; size: number }[];
}

const LISTED = 200;

function textOf(field: AddressObject | AddressObject[] = []): string {
  return [field]
    .flat()
    .map(({ text }) => text)
    .join(', ');
}

/** Each message is two files: its source, and what was read from it. Their names sort by time. */
export async function keepMail(folder: string, source: Buffer, recipients: string[]): Promise<void> {
  const now = new Date().toISOString();
  const id = `${now.replaceAll(/\D/g, '')}-${randomUUID().slice(0, 8)}`;
  // It is slow to load, and most runs catch no mail.
  const { simpleParser } = await import('mailparser');
  const parsed = await simpleParser(source, { skipTextToHtml: true });
  await writeFile(join(folder, `${id}.eml`), source, { mode: 0o600 });
  writeState(join(folder, `${id}.json`), {
    id,
    received_at: now,
    message_id: parsed.messageId ?? '',
    from: textOf(parsed.from),
    to: textOf(parsed.to),
    cc: textOf(parsed.cc),
    recipients,
    subject: parsed.subject ?? '',
    text: parsed.text ?? '',
    attachments: parsed.attachments.map(({ filename = '', size }) => ({ filename, size })),
  } satisfies CaughtMail);
}

/** The latest messages, newest first. */
export function listMail(folder: string): CaughtMail[] {
  const names = readdirSync(folder).filter((name) => name.endsWith('.json'));
  const latest = names.toSorted().toReversed().slice(0, LISTED);
  return latest.flatMap((name) => readState<CaughtMail>(join(folder, name)) ?? []);
}

export async function sourceOf(folder: string, id: string): Promise<Buffer | undefined> {
  return /^[\w-]+$/.test(id) ? readFile(join(folder, `${id}.eml`)).catch(() => undefined) : undefined;
}
