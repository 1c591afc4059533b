import { createTransport } from 'nodemailer';
import { parseConnectionUrl } from 'nodemailer/lib/shared';
import SMTPTransport from 'nodemailer/lib/smtp-transport';
import { z } from 'zod';
import { channelFields } from '../../../core/notice/schema.ts';
import type { Channel, ChannelFilter, Notice } from '../../../core/notice/types.ts';
import { check, strictObject } from '../../../core/problem.ts';
import { orRefuse } from '../../../core/refusal.ts';

type Addresses = string | readonly string[];

export interface EmailChannelOptions extends ChannelFilter {
  /** `smtp://user:password@host:587` or `smtps://…`. Default: `SMTP_URL`, read when a notice is sent. */
  url?: string | undefined;
  /** `belayer@example.com` or `Belayer <belayer@example.com>`. */
  from: string;
  /** A function can look up the notice's `audience`. If it gives nobody, nothing is sent. */
  to: Addresses | ((notice: Notice) => Addresses | undefined | Promise<Addresses | undefined>);
  /** Default `email`. */
  name?: string;
}

const URL_FORM = 'smtp://user:password@host:587';
const TIMEOUTS_MS = { connectionTimeout: 10_000, greetingTimeout: 10_000, socketTimeout: 15_000 };

const isSmtpUrl = (url: string): boolean => /^smtps?:\/\//.test(url) && Boolean(parseConnectionUrl(url).host);
const isMailbox = (text: unknown): boolean =>
  typeof text === 'string' && /^(?:[^\s<>@,]+@[^\s<>@,]+|[^\p{Cc}<>]*<[^\s<>@,]+@[^\s<>@,]+>)$/u.test(text);
const NO_MAILBOX = 'This is not an e-mail address.\nWrite one such as Ann <ann@example.com>.';

const optionsSchema = strictObject({
  ...channelFields,
  name: channelFields.name.default('email'),
  url: z
    .string()
    .refine((url) => url === '' || isSmtpUrl(url), `This is not an SMTP URL.\nWrite one such as ${URL_FORM}.`)
    .optional(),
  from: z.custom<string>(isMailbox, NO_MAILBOX),
  to: z.custom<EmailChannelOptions['to']>(
    (to) => typeof to === 'function' || ([to].flat().length > 0 && [to].flat().every(isMailbox)),
    NO_MAILBOX,
  ),
});

function transportTo(given: string | undefined): ReturnType<typeof createTransport> {
  const url = given || process.env.SMTP_URL || '';
  if (!isSmtpUrl(url)) {
    const message = `No mail server is set. Give emailChannel() a url, or set SMTP_URL, as ${URL_FORM}.`;
    throw Object.assign(new Error(message), { code: 'NO_SMTP_URL' });
  }
  // Built by hand, because options in the URL could otherwise choose the pool, which resends, or log the content.
  return createTransport(new SMTPTransport({ ...TIMEOUTS_MS, ...parseConnectionUrl(url), logger: false }));
}

/** Mails each notice as plain text. */
export function emailChannel(options: EmailChannelOptions): Channel {
  const { url, from, to, ...common } = orRefuse(check(optionsSchema, options), 'invalid_config', 'The e-mail channel');
  const domain = /@([^@>]+)>?$/.exec(from)?.[1];
  return {
    ...common,
    async send(notice, { signal }) {
      const recipients = [(typeof to === 'function' ? await to(notice) : to) ?? []].flat();
      if (recipients.length === 0) return;
      await transportTo(url).sendMail({
        from,
        to: recipients,
        subject: notice.title,
        text: notice.text,
        messageId: `<${notice.id}@${domain}>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
        signal,
      });
    },
    async check() {
      await transportTo(url).verify();
    },
  };
}
