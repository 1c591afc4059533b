import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack } from '../../../core/tool/types.ts';
import { named } from '../named.ts';
import { chargeTool } from './charge.ts';
import { refundTool } from './refund.ts';

export interface StripeOptions<Name extends string = string> {
  /** A secret or restricted key. Default: `STRIPE_SECRET_KEY`, read at each call. */
  key?: string | undefined;
  /** Default `https://api.stripe.com`. */
  url?: string;
  /** What the tools' names begin with. Default `stripe`. */
  name?: Name;
  /** Default `30s`. */
  timeout?: string;
}

const optionsSchema = strictObject({
  key: z
    .string()
    .trim()
    .regex(/^([sr]k_\w+)?$/, 'This is not a secret key.\nGive one that begins with sk_ or rk_.')
    .optional(),
  url: z
    .string()
    .refine(
      (url) => /^https?:\/\/[^/@]+\/?$/.test(url) && URL.canParse(url),
      'This is not the address of an API.\nWrite one such as https://api.stripe.com, with no path.',
    )
    .default('https://api.stripe.com'),
  name: z.string().default('stripe'),
  timeout: z.string().optional(),
});

type StripeTool<Name extends string> = ReturnType<typeof chargeTool<Name>> | ReturnType<typeof refundTool<Name>>;

/** The tools `stripe.charge` and `stripe.refund`. */
export function stripe<Name extends string = 'stripe'>(options: StripeOptions<Name> = {}): Pack<StripeTool<Name>> {
  const settings = named(options, orRefuse(check(optionsSchema, options), 'invalid_config', 'The Stripe pack'));
  return [chargeTool(settings), refundTool(settings)];
}
