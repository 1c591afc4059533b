import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { zoneSchema } from './time.ts';

export interface CalendarOptions<Name extends string = string> {
  /** One calendar's own URL, which may hold `user:password@`. Default: `CALDAV_URL`, read at each call. */
  url?: string | undefined;
  /** Default: the one in the URL. */
  username?: string | undefined;
  /** Default: the one in the URL. */
  password?: string | undefined;
  /** Such as `Europe/Paris`, for times that name no zone. Without it, such times are refused. */
  timeZone?: string | undefined;
  /** Other people use this calendar, so every change needs a yes. Default false. */
  shared?: boolean;
  /** The account's own e-mail address. Without it, nobody can be invited. */
  organizer?: string | undefined;
  /** What the tools' names begin with. Default `calendar`. */
  name?: Name;
  /** Default `30s`. */
  timeout?: string;
}

export const URL_FORM = 'https://user:password@dav.example.com/ann/personal/';

export function isCalendarUrl(url: string): boolean {
  return /^https?:\/\/[^?#]+$/.test(url) && URL.canParse(url);
}

export const addressSchema = z
  .email('This is not an e-mail address.\nWrite a bare one, such as sam@example.com.')
  .toLowerCase();

export const optionsSchema = strictObject({
  url: z
    .string()
    .refine((url) => url === '' || isCalendarUrl(url), `This is not a calendar's URL.\nWrite one such as ${URL_FORM}.`)
    .optional(),
  username: z.string().optional(),
  password: z.string().optional(),
  timeZone: zoneSchema.optional(),
  shared: z.boolean().default(false),
  organizer: addressSchema.optional(),
  name: z.string().default('calendar'),
  timeout: z.string().optional(),
});
export type Settings<Name extends string = string> = Omit<z.output<typeof optionsSchema>, 'name'> & { name: Name };
