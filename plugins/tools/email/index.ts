import { z } from 'zod';
import { hashJson } from '../../../core/hash.ts';
import { check, strictObject } from '../../../core/problem.ts';
import { orRefuse } from '../../../core/refusal.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { parseMailbox } from './address.ts';
import { bytesOf, mailboxes, messageSchema, previewOf, recipientsOf } from './message.ts';
import { isSmtpUrl, sendOnce } from './smtp.ts';

export interface EmailOptions {
  /** `smtp://user:password@host:587` or `smtps://…`. Default: `SMTP_URL`, read when a message is sent. */
  url?: string | undefined;
  /** `shop@example.com` or `The Shop <shop@example.com>`. A plan cannot change it. */
  from: string;
  /** Default `30s`. */
  timeout?: string;
}

const URL_FORM = 'smtp://user:password@host:587';

const optionsSchema = strictObject({
  url: z
    .string()
    .refine((url) => url === '' || isSmtpUrl(url), `This is not an SMTP URL.\nWrite one such as ${URL_FORM}.`)
    .optional(),
  from: z.string().transform((text, context) => {
    const mailbox = parseMailbox(text);
    if (!mailbox) context.addIssue('This is not an e-mail address.\nWrite one such as Shop <shop@example.com>.');
    return mailbox ?? z.NEVER;
  }),
  timeout: z.string().optional(),
});

/** The tool `email.send`, over SMTP. */
export function email(options: EmailOptions): Tool[] {
  const { url, from, timeout } = orRefuse(check(optionsSchema, options), 'invalid_config', 'The e-mail pack');
  const send = defineTool({
    name: 'email.send',
    description: 'Send a plain-text e-mail',
    effect: 'irreversible',
    category: 'email',
    service: 'smtp',
    timeout,
    input: messageSchema,
    output: z.object({
      message_id: z.string(),
      accepted: z.array(z.string()),
      refused: z.array(z.string()).describe('Recipients that the server would not take'),
    }),
    facts: (message) => ({ external: true, recipients: recipientsOf(message) }),
    preview: (message) => previewOf(message, from),
    async apply(message, { idempotencyKey, signal }) {
      const server = url || process.env.SMTP_URL || '';
      if (!isSmtpUrl(server)) {
        throw new NotApplied(`No mail server is set. Give email() a url, or set SMTP_URL, as ${URL_FORM}.`);
      }
      const messageId = `<${hashJson(idempotencyKey).slice(0, 32)}@${from.address.split('@')[1]}>`;
      const outcome = await sendOnce(server, {
        messageId,
        from,
        to: mailboxes(message.to),
        cc: mailboxes(message.cc),
        bcc: mailboxes(message.bcc),
        subject: message.subject,
        text: message.body,
        attachments: message.attachments?.map((file) => ({
          filename: file.filename,
          content: bytesOf(file),
          contentType: file.content_type,
        })),
        signal,
      });
      return { message_id: messageId, ...outcome };
    },
  });
  return [send];
}
