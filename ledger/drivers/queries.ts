// Kysely on either driver, and the queries that every command makes, which are compiled once.
import { DummyDriver, Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from 'kysely';
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import type { Compilable, CompiledQuery, DatabaseConnection, QueryResult } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Database, Db } from './database.ts';

type Dialect = Database['dialect'];
type Result = QueryResult<unknown>;
/** With `isPosted` nobody needs the answer, so a driver may go on without it. A failure then fails the transaction later. */
export type Execute = (sql: string, parameters: readonly unknown[], isPosted?: boolean) => Result | Promise<Result>;

const DIALECTS = {
  sqlite: [SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler],
  postgres: [PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler],
} as const;

const drivers = new WeakMap<Db, { dialect: Dialect; execute: Execute }>();

export function kyselyOn(dialect: Dialect, execute: Execute): Db {
  const [Adapter, Introspector, Compiler] = DIALECTS[dialect];
  const connection: DatabaseConnection = {
    executeQuery: async <Row>({ sql, parameters }: CompiledQuery) => execute(sql, parameters) as QueryResult<Row>,
    streamQuery() {
      throw new Error('The ledger does not stream.');
    },
  };
  const db: Db = new Kysely({
    dialect: {
      createAdapter: () => new Adapter(),
      createDriver: () => Object.assign(new DummyDriver(), { acquireConnection: async () => connection }),
      createIntrospector: (on) => new Introspector(on),
      createQueryCompiler: () => new Compiler(),
    },
  });
  drivers.set(db, { dialect, execute });
  return db;
}

/** Stands in for a value while its query is compiled. */
class Slot {
  readonly row: number;
  readonly name: string;

  constructor(row: number, name: string) {
    [this.row, this.name] = [row, name];
  }
}

/**
 * Building a query takes longer than running it, so it is built once for each number of rows and set of fields.
 * A write that returns nothing does not wait for the database. `build` is given stand-ins: it may pass them to Kysely as values, and never look at them.
 */
export function prepared<Values extends object, Row>(
  build: (db: Db, first: Values, all: Values[]) => Compilable<Row>,
): (db: Db, ...rows: Values[]) => Promise<Row[]> {
  const shapes = new LRUCache<string, CompiledQuery>({ max: 64 });
  return async (db, ...rows) => {
    const driver = drivers.get(db);
    if (!driver) throw new Error('This is not a connection of the ledger.');
    const given = rows as Record<string, unknown>[];
    const names = Object.keys(given[0] ?? {}).filter((name) => given[0]?.[name] !== undefined);
    const shape = `${driver.dialect} ${rows.length} ${names.join()}`;
    let query = shapes.get(shape);
    if (!query) {
      const slots = rows.map(
        (_, row) => Object.fromEntries(names.map((name) => [name, new Slot(row, name)])) as Values,
      );
      shapes.set(shape, (query = build(db, slots[0] as Values, slots).compile()));
    }
    const parameters = query.parameters.map((each) => (each instanceof Slot ? given[each.row]?.[each.name] : each));
    const isPosted = query.query.kind !== 'SelectQueryNode' && !('returning' in query.query && query.query.returning);
    return (await driver.execute(query.sql, parameters, isPosted)).rows as Row[];
  };
}

/** SQL has a limit on the values in one statement. */
export function* inBatches<T>(rows: readonly T[]): Generator<T[]> {
  for (let at = 0; at < rows.length; at += 100) yield rows.slice(at, at + 100);
}
