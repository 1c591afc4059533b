import { domainToASCII } from 'node:url';

export interface Mailbox {
  name: string;
  address: string;
}

// Stricter than mail libraries, which guess at what they cannot parse: what is approved must be what is sent.
const ATOM = "[\\p{L}\\p{M}\\p{N}!#$%&'*+/=?^_`{|}~-]+";
const LABEL = '[\\p{L}\\p{M}\\p{N}-]+';
const ADDRESS = new RegExp(`^(${ATOM}(?:\\.${ATOM})*)@(${LABEL}(?:\\.${LABEL})*)$`, 'u');
const NAMED = /^(?:"([^"<>]*)"\s*|([^"<>@]*))<([^<>]*)>$/;

/** A line break would start a new header, and a mail reader would show an encoded word as some other text. */
export function fitsHeader(text: string): boolean {
  return !/(?!\t)[\p{Cc}\p{Zl}\p{Zp}]|=\?[^?]*\?[bq]\?/iu.test(text);
}

/** Reads `sam@example.com` or `Sam <sam@example.com>`, and nothing else. */
export function parseMailbox(text: string): Mailbox | undefined {
  if (text.length > 500 || !fitsHeader(text)) return undefined;
  const [, quoted, plain, bare = text] = NAMED.exec(text.trim()) ?? [];
  const [, local, domain = ''] = ADDRESS.exec(bare.trim()) ?? [];
  // The form that DNS will see, so that another spelling of a domain cannot slip past a rule about it.
  const host = domainToASCII(domain);
  if (local === undefined || host === '') return undefined;
  return { name: (quoted ?? plain ?? '').trim(), address: `${local}@${host}` };
}

export function formatMailbox({ name, address }: Mailbox): string {
  if (name === '') return address;
  return /[,@]/.test(name) ? `"${name}" <${address}>` : `${name} <${address}>`;
}
