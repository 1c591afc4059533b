import { resolve } from 'node:path';
import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack, Tool } from '../../../core/tool/types.ts';
import { smtpUrlSchema } from '../../common/smtp.ts';
import { named } from '../named.ts';
import { parseMailbox } from './address.ts';
import { contactsFrom, contactsTool, type ContactsFile } from './contacts.ts';
import { draftTools } from './drafts.ts';
import { sendTool } from './send.ts';

export { contactsFrom } from './contacts.ts';

export interface EmailOptions<Name extends string = string> {
  /** `smtp://user:password@host:587` or `smtps://…`. Default: `SMTP_URL`, read when a message is sent. */
  url?: string | undefined;
  /** `shop@example.com` or `The Shop <shop@example.com>`. A plan cannot change it. */
  from: string;
  /** A folder for drafts, which adds `email.draft` and `email.send_draft`. */
  drafts?: string;
  /** An address book exported as vCard or CSV, or a function that gives each user's. It adds `email.contacts`. */
  contacts?: ContactsFile | ((user: string) => ContactsFile | undefined);
  /** What the tools' names begin with. Default `email`. */
  name?: Name;
  /** Default `30s`. */
  timeout?: string;
}

const optionsSchema = strictObject({
  url: smtpUrlSchema,
  from: z.string().transform((text, context) => {
    const mailbox = parseMailbox(text);
    if (!mailbox) context.addIssue('This is not an e-mail address.\nWrite one such as Shop <shop@example.com>.');
    return mailbox ?? z.NEVER;
  }),
  drafts: z.string().min(1).optional(),
  contacts: z
    .custom<EmailOptions['contacts']>(
      (value) => typeof value === 'string' || typeof value === 'function' || value instanceof URL,
      'This is not an address book.\nGive the path of a vCard or CSV file, or a function of the user that returns one.',
    )
    .optional(),
  name: z.string().default('email'),
  timeout: z.string().optional(),
});

type EmailTool<Name extends string, Given> =
  | ReturnType<typeof sendTool<Name>>
  | ('drafts' extends Given ? ReturnType<typeof draftTools<Name>>[number] : never)
  | ('contacts' extends Given ? ReturnType<typeof contactsTool<Name>> : never);

/** The tool `email.send`, over SMTP, and those for drafts and contacts where the options ask for them. */
export function email<Name extends string = 'email', Given extends keyof EmailOptions = never>(
  options: EmailOptions<Name> & { [Option in Given]?: unknown },
): Pack<EmailTool<Name, Given>> {
  const { drafts, contacts, ...sender } = named(
    options,
    orRefuse(check(optionsSchema, options), 'invalid_config', 'The e-mail pack'),
  );
  // Read now as well as at each call, so that a bad file stops the config from loading.
  if (contacts !== undefined && typeof contacts !== 'function') contactsFrom(contacts);
  const tools: Tool[] = [
    sendTool(sender),
    ...(drafts === undefined ? [] : draftTools(sender, resolve(drafts))),
    ...(contacts === undefined
      ? []
      : [contactsTool(sender.name, typeof contacts === 'function' ? contacts : () => contacts)]),
  ];
  return tools as Pack<EmailTool<Name, Given>>;
}
