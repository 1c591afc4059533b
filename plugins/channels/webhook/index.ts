import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { channelFields } from '../../../core/channel/schema.ts';
import type { Channel, ChannelFilter } from '../../../core/channel/types.ts';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import { postJson, refusedBy, statusOf, urlSchema } from '../http.ts';

export interface WebhookChannelOptions extends ChannelFilter {
  url: string | undefined;
  /** `whsec_` and 24 or more random bytes in base64. While changing it, give both: each adds a signature. */
  secret: string | undefined | (string | undefined)[];
  /** Default `webhook`. */
  name?: string;
}

const NO_SECRET = 'This is not a webhook secret.\nMake one with: echo whsec_$(openssl rand -base64 32)';
const keySchema = z
  .string({ error: NO_SECRET })
  .regex(/^whsec_[A-Za-z0-9+/]{32,}={0,2}$/, NO_SECRET)
  .transform((secret) => Buffer.from(secret.slice('whsec_'.length), 'base64'));

const optionsSchema = strictObject({
  ...channelFields,
  name: channelFields.name.default('webhook'),
  url: urlSchema,
  secret: z.preprocess((given) => [given].flat(), z.array(keySchema).min(1, NO_SECRET)),
});

/** Posts each notice as JSON, signed in the Standard Webhooks format. */
export function webhookChannel(options: WebhookChannelOptions): Channel {
  const { url, secret, ...common } = orRefuse(check(optionsSchema, options), 'invalid_config', 'The webhook channel');
  return {
    ...common,
    send(notice, { signal }) {
      const body = JSON.stringify({ type: `notice.${notice.kind}`, timestamp: notice.created_at, data: notice });
      const sentAt = String(Math.floor(Date.now() / 1000));
      const sign = (key: Buffer): string =>
        `v1,${createHmac('sha256', key).update(`${notice.id}.${sentAt}.${body}`).digest('base64')}`;
      return postJson(url, body, signal, {
        'webhook-id': notice.id,
        'webhook-timestamp': sentAt,
        'webhook-signature': secret.map(sign).join(' '),
      });
    },
    async check({ signal }) {
      // Many receivers know only POST, so a refusal of HEAD proves nothing. A redirect or a gateway's error does.
      const status = await statusOf(url, { method: 'HEAD', signal });
      if ((status >= 300 && status < 400) || status >= 502) throw refusedBy(url, status);
    },
  };
}
