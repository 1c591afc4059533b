import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { durationTextSchema, parseDuration, positiveDurationSchema } from '../../../core/values/duration.ts';

export interface PostgresTableOptions {
  /** The columns that an update may set. Default: all but the primary key. */
  columns?: string[];
  /** Columns that previews show beside the key, so that a person can tell the rows apart. */
  show?: string[];
  /** The timestamp or boolean column that marks a row as deleted. Without it, rows cannot be deleted. */
  softDelete?: string;
}

export interface PostgresOptions<Name extends string = string> {
  /** `postgres://user:password@host:5432/database`. There is no default: `DATABASE_URL` is Belayer's own ledger. */
  url: string | undefined;
  /** For `postgres.query`: a role that can only read, or a replica. Default: `url`. */
  queryUrl?: string | undefined;
  /** The tables that may be changed, as `orders` or `shop.orders`. Default: none. */
  tables?: Record<string, PostgresTableOptions>;
  /** The most rows that one call may change. Default 100. */
  maxRows?: number;
  /** The roles that may be granted for a time. Default: none. */
  grants?: {
    roles: string[];
    /** Default `8h`. */
    longest?: string;
    /** Disconnect the member on revoking, since a session that ran `SET ROLE` keeps the role. Default false. */
    endSessions?: boolean;
  };
  /** What the tools' names begin with. Default `postgres`. */
  name?: Name;
  /** Default `30s`. */
  timeout?: string;
}

const NOT_A_URL = 'This is not a PostgreSQL URL.\nWrite one such as postgres://user:password@host:5432/database.';
const url = z.string({ error: NOT_A_URL }).regex(/^postgres(ql)?:\/\//, NOT_A_URL);
const names = z.array(z.string().min(1));

export const optionsSchema = strictObject({
  url,
  queryUrl: url.optional(),
  tables: z
    .record(
      z.string().regex(/^[^.]+(\.[^.]+)?$/, 'This is not a table name.\nWrite one such as orders or shop.orders.'),
      strictObject({ columns: names.optional(), show: names.optional(), softDelete: z.string().optional() }),
    )
    .default({}),
  maxRows: z.int().positive().max(10_000).default(100),
  grants: strictObject({
    roles: names.min(1),
    longest: positiveDurationSchema.prefault('8h'),
    endSessions: z.boolean().default(false),
  }).optional(),
  name: z.string().default('postgres'),
  timeout: durationTextSchema.default('30s'),
}).transform((options) => ({ ...options, timeoutMs: parseDuration(options.timeout) ?? 0 }));
export type Settings<Name extends string = string> = Omit<z.output<typeof optionsSchema>, 'name'> & { name: Name };
