// What a type becomes on its way through JSON.
import type { Json } from '../values/json.ts';

/** Whether a type says nothing of a value's shape, as `unknown` and `Json` do. */
export type IsOpaque<T> = [Json] extends [T] ? true : false;

/** What JSON leaves out of an object, and makes null elsewhere. */
type Dropped = undefined | void | symbol | ((...parameters: never[]) => unknown);

/** A `Date` arrives as text, `undefined` as null, and a method not at all. */
export type AsJson<T> =
  IsOpaque<T> extends true
    ? Json
    : T extends { toJSON(): infer Written }
      ? AsJson<Written>
      : T extends string | number | boolean | null
        ? T
        : T extends Dropped
          ? null
          : T extends readonly unknown[]
            ? { -readonly [Index in keyof T]: AsJson<T[Index]> }
            : T extends ReadonlyMap<unknown, unknown> | ReadonlySet<unknown>
              ? Record<never, never>
              : Flat<
                  { -readonly [Key in keyof T as KeyIf<'always', Key, T[Key]>]: AsJson<T[Key]> } & {
                    -readonly [Key in keyof T as KeyIf<'sometimes', Key, T[Key]>]?: AsJson<Exclude<T[Key], Dropped>>;
                  }
                >;

type KeyIf<Wanted, Key, Value> = Key extends symbol ? never : Presence<Value> extends Wanted ? Key : never;

type Presence<Value> =
  IsOpaque<Value> extends true
    ? 'always'
    : [Value] extends [Dropped]
      ? 'never'
      : [Extract<Value, Dropped>] extends [never]
        ? 'always'
        : 'sometimes';

/** The same type, which the compiler's messages then spell out as one object. */
export type Flat<T> = { [Key in keyof T]: T[Key] } & {};
