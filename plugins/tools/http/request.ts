import { z } from 'zod';
import type { AllowedHost } from './hosts.ts';

export interface Settings<Name extends string = string> {
  name: Name;
  hosts: AllowedHost[];
  maxBytes: number;
  timeout?: string | undefined;
}

export const querySchema = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
  .optional()
  .describe('Added to the URL, encoded. Use it for any text that is not part of the plan itself');

/** The URL as it goes out. */
export function targetOf({ url, query = {} }: { url: string; query?: z.output<typeof querySchema> }): URL {
  const target = new URL(url);
  // Appended as text, because `searchParams` would encode the existing query anew and could break its signature.
  const added = new URLSearchParams(
    Object.entries(query).map(([key, value]): [string, string] => [key, String(value)]),
  );
  target.search = [target.search.slice(1), added.toString()].filter(Boolean).join('&');
  target.hash = '';
  return target;
}
