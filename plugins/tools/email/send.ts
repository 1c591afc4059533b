import type { SendMailOptions } from 'nodemailer';
import { z } from 'zod';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolContext, ToolOf } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { mailServer, noMailServer } from '../../common/smtp.ts';
import type { Mailbox } from './address.ts';
import { bytesOf, mailboxes, messageSchema, previewOf, recipientsOf, type Message } from './message.ts';
import { sendOnce } from './smtp.ts';

export interface Sender<Name extends string = string> {
  /** What the tools' names begin with. */
  name: Name;
  url?: string | undefined;
  from: Mailbox;
  timeout?: string | undefined;
}

const output = z.object({
  message_id: z.string(),
  accepted: z.array(z.string()),
  refused: z.array(z.string()).describe('Recipients that the server would not take'),
});

/** What every tool that sends declares. */
export const SENDING = { effect: 'irreversible', category: 'email', service: 'smtp', output } as const;

export function mailOf(
  message: Message,
  from: Mailbox,
  { idempotencyKey }: ToolContext,
): SendMailOptions & { messageId: string } {
  return {
    messageId: `<${hashJson(idempotencyKey).slice(0, 32)}@${from.address.split('@')[1]}>`,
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
  };
}

export async function send(
  { url, from }: Sender,
  message: Message,
  context: ToolContext,
): Promise<z.output<typeof output>> {
  const server = mailServer(url);
  if (server === undefined) throw new NotApplied(noMailServer('email'));
  const mail = mailOf(message, from, context);
  return { message_id: mail.messageId, ...(await sendOnce(server, { ...mail, signal: context.signal })) };
}

export function sendTool<Name extends string>(
  sender: Sender<Name>,
): ToolOf<`${Name}.send`, typeof messageSchema, z.output<typeof output>> {
  return defineTool({
    name: `${sender.name}.send`,
    description: 'Send a plain-text e-mail',
    ...SENDING,
    timeout: sender.timeout,
    input: messageSchema,
    facts: (message) => ({ external: true, recipients: recipientsOf(message) }),
    preview: (message) => previewOf(message, sender.from),
    apply: (message, context) => send(sender, message, context),
  });
}
