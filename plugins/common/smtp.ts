// What the e-mail pack and the e-mail channel share.
import { createTransport, type Transporter } from 'nodemailer';
import { parseConnectionUrl } from 'nodemailer/lib/shared';
import SMTPTransport from 'nodemailer/lib/smtp-transport';
import { z } from 'zod';
import { isLoopback } from '../../core/config/oidc.ts';

const URL_FORM = 'smtp://user:password@host:587';

// Well inside a tool's timeout, so that a silent server is a plain failure and not an unknown outcome.
const SETUP_TIMEOUTS_MS = { connectionTimeout: 10_000, greetingTimeout: 10_000 };

function isSmtpUrl(url: string): boolean {
  // Given what is no URL, nodemailer tries Node's old parser, which prints all of it, password included, in a warning.
  if (!/^smtps?:\/\//.test(url) || !URL.canParse(url)) return false;
  try {
    return Boolean(parseConnectionUrl(url).host);
  } catch {
    return false;
  }
}

export const smtpUrlSchema = z
  .string()
  .refine(
    (url) => url === '' || isSmtpUrl(url),
    `This is not an SMTP URL.\nWrite one such as ${URL_FORM}, with the password percent-encoded.`,
  )
  .optional();

/** The configured URL, or else `SMTP_URL`. Undefined if that is missing or is no SMTP URL. */
export function mailServer(configured: string | undefined): string | undefined {
  const url = configured || process.env.SMTP_URL || '';
  return isSmtpUrl(url) ? url : undefined;
}

export function noMailServer(factory: string): string {
  return `No mail server is set. Give ${factory}() a url, or set SMTP_URL, as ${URL_FORM}, with the password percent-encoded.`;
}

/** Built by hand, because options in the URL could otherwise choose the pool, which resends, or log the content. */
export function transportTo(
  url: string,
  timeouts: { socketTimeout?: number } = {},
): Transporter<SMTPTransport.SentMessageInfo> {
  const smtp = new SMTPTransport({ ...SETUP_TIMEOUTS_MS, ...timeouts, ...parseConnectionUrl(url), logger: false });
  // Anyone on the path can remove a server's offer of STARTTLS, so a login must not depend on that offer. The options
  // are read back from the transport because a URL's `?service=` replaces its host.
  if (smtp.options.auth && !isLoopback(smtp.options.host ?? '')) smtp.options.requireTLS = true;
  return createTransport(smtp);
}

/** Nodemailer's message, with the remedy if the server would not start TLS. */
export function smtpReason({ message, command }: Error & { command?: string }): string {
  if (command !== 'STARTTLS' && !message.includes('required STARTTLS')) return message;
  return `The mail server did not start TLS, which a password or requireTLS needs (${message}). Use its port for STARTTLS, usually 587, or smtps:// with port 465.`;
}
