import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { chargeTool } from './charge.ts';
import { refundTool } from './refund.ts';

export interface StripeOptions {
  /** A secret or restricted key. Default: `STRIPE_SECRET_KEY`, read at each call. */
  key?: string | undefined;
  /** Default `https://api.stripe.com`. */
  url?: string;
  /** What the tools' names begin with. Default `stripe`. */
  name?: string;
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

/** The tools `stripe.charge` and `stripe.refund`. */
export function stripe(options: StripeOptions = {}): Tool[] {
  const settings = orRefuse(check(optionsSchema, options), 'invalid_config', 'The Stripe pack');
  return [chargeTool(settings), refundTool(settings)];
}
