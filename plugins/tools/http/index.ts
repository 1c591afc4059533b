import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { getTool } from './get.ts';
import { allowedHostSchema } from './hosts.ts';
import { sendTool } from './send.ts';

export interface HttpOptions {
  /**
   * `api.example.com` (HTTPS on its usual port), `*.example.com` or `http://localhost:8080`.
   * An entry's `headers`, such as credentials, go to that host alone and are never shown.
   */
  hosts: (string | { host: string; headers?: Record<string, string | undefined> })[];
  /** Where a reply's body is cut. Default 1 MiB. */
  maxBytes?: number;
  /** What the tools' names begin with. Default `http`. */
  name?: string;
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

/** The tools `http.get` and `http.send`, for the listed hosts only. */
export function http(options: HttpOptions): Tool[] {
  const settings = orRefuse(check(optionsSchema, options), 'invalid_config', 'The HTTP pack');
  return [getTool(settings), sendTool(settings)];
}
