import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack } from '../../../core/tool/types.ts';
import { named } from '../named.ts';
import { getTool } from './get.ts';
import { allowedHostSchema } from './hosts.ts';
import { sendTool } from './send.ts';

export interface HttpOptions<Name extends string = string> {
  /**
   * `api.example.com` (HTTPS on its usual port), `*.example.com` or `http://localhost:8080`.
   * An entry's `headers`, such as credentials, go to that host alone and are never shown.
   */
  hosts: (string | { host: string; headers?: Record<string, string | undefined> })[];
  /** Where a reply's body is cut. Default 1 MiB. */
  maxBytes?: number;
  /** What the tools' names begin with. Default `http`. */
  name?: Name;
  /** Default `30s`. */
  timeout?: string;
}

const optionsSchema = strictObject({
  hosts: z.array(allowedHostSchema).min(1, 'No host is allowed.\nList at least one, such as api.example.com.'),
  maxBytes: z
    .int()
    .positive()
    .default(1024 * 1024),
  name: z.string().default('http'),
  timeout: z.string().optional(),
});

type HttpTool<Name extends string> = ReturnType<typeof getTool<Name>> | ReturnType<typeof sendTool<Name>>;

/** The tools `http.get` and `http.send`, for the listed hosts only. */
export function http<Name extends string = 'http'>(options: HttpOptions<Name>): Pack<HttpTool<Name>> {
  const settings = named(options, orRefuse(check(optionsSchema, options), 'invalid_config', 'The HTTP pack'));
  return [getTool(settings), sendTool(settings)];
}
