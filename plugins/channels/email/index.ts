import { z } from 'zod';
import { channelFields } from '../../../core/channel/schema.ts';
import type { Channel, ChannelFilter, Notice } from '../../../core/channel/types.ts';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import { mailServer, noMailServer, smtpReason, smtpUrlSchema, transportTo } from '../../common/smtp.ts';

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

const isMailbox = (text: unknown): boolean =>
  typeof text === 'string' && /^(?:[^\s<>@,]+@[^\s<>@,]+|[^\p{Cc}<>]*<[^\s<>@,]+@[^\s<>@,]+>)$/u.test(text);
const NO_MAILBOX = 'This is not an e-mail address.\nWrite one such as Ann <ann@example.com>.';

const optionsSchema = strictObject({
  ...channelFields,
  name: channelFields.name.default('email'),
  url: smtpUrlSchema,
  from: z.custom<string>(isMailbox, NO_MAILBOX),
  to: z.custom<EmailChannelOptions['to']>(
    (to) => typeof to === 'function' || ([to].flat().length > 0 && [to].flat().every(isMailbox)),
    NO_MAILBOX,
  ),
});

function transportFor(configured: string | undefined): ReturnType<typeof transportTo> {
  const url = mailServer(configured);
  if (url === undefined) throw Object.assign(new Error(noMailServer('emailChannel')), { code: 'NO_SMTP_URL' });
  return transportTo(url, { socketTimeout: 15_000 });
}

function explain(error: Error): never {
  throw Object.assign(error, { message: smtpReason(error) });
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
      await transportFor(url)
        .sendMail({
          from,
          to: recipients,
          subject: notice.title,
          text: notice.text,
          messageId: `<${notice.id}@${domain}>`,
          headers: { 'Auto-Submitted': 'auto-generated' },
          signal,
        })
        .catch(explain);
    },
    async check() {
      await transportFor(url).verify().catch(explain);
    },
  };
}
