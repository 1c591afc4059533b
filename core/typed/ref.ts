// The types of values that a plan will have only once it runs.
import type { Json } from '../values/json.ts';
import type { Flat, IsOpaque } from './json.ts';

// These exist for the compiler alone.
declare const VALUE: unique symbol;
declare const ID: unique symbol;

/** Stands for a value of this type. `RefTo<never>` is one whose type is not known, and fits anywhere. */
export interface RefTo<T> {
  readonly [VALUE]: T;
}

/** Stands for a value of this type, and has a reference for each of its fields. */
export type Ref<T> = RefTo<IsOpaque<T> extends true ? never : T> & Fields<T>;

/** A step of the plan. It stands for its result. */
export type Step<Result = unknown, Id extends string = string> = Ref<Result> & Named<Id, Result>;

export interface Named<Id, Result> {
  readonly [ID]: [Id, Result];
}

type Fields<T> = IsOpaque<T> extends true ? AnyFields : FieldsOf<Extract<T, object>>;

interface AnyFields {
  readonly [field: string]: Ref<unknown>;
}

/** A reference to a value that is missing fails its step, so none gives `undefined`. */
type FieldsOf<T> = [T] extends [never]
  ? unknown
  : [T] extends [readonly unknown[]]
    ? Entries<T>
    : { readonly [Key in KeyOf<T>]: Ref<Exclude<FieldOf<T, Key>, undefined>> };

/** The first is named so that `noUncheckedIndexedAccess` lets it be read. */
interface Entries<List extends readonly unknown[]> {
  readonly 0: Ref<List[0]>;
  readonly [index: number]: Ref<List[number]>;
}

/** Of any member of a union. */
type KeyOf<T> = T extends readonly unknown[] ? never : keyof T;
type FieldOf<T, Key> = T extends unknown ? (Key extends keyof T ? T[Key] : never) : never;

/** A value of this type, in which the whole or any part may be a reference. */
export type OrRef<T> = RefTo<T> | WithRefs<T>;

export type WithRefs<T> =
  IsOpaque<T> extends true
    ? unknown
    : T extends readonly (infer Entry)[]
      ? Entry[] extends T
        ? readonly OrRef<Entry>[]
        : { readonly [Index in keyof T]: OrRef<T[Index]> }
      : T extends string | number | boolean | null | undefined
        ? T
        : { [Key in keyof T]: OrRef<T[Key]> };

/** What a value is once its references have been filled in. */
export type Filled<T> =
  T extends RefTo<infer Value>
    ? [Value] extends [never]
      ? Json
      : Value
    : IsOpaque<T> extends true
      ? Json
      : T extends object
        ? { -readonly [Key in keyof T]: Filled<T[Key]> }
        : T;

/** The entries of a list that is written out, or referred to. */
export type EntryOf<List> = Filled<List> extends readonly (infer Entry)[] ? Entry : Json;

/** The results of the steps that a function returns, alone or in a list, by the ids that were written for them. */
export type ResultsById<Returned> = ById<Returned extends readonly (infer Each)[] ? Each : Returned>;

type ById<Steps> = [WrittenId<Steps>] extends [never]
  ? Record<string, Json>
  : Flat<{ [Each in Steps as WrittenId<Each>]: Each extends Named<string, infer Result> ? Result : never }>;

type WrittenId<Each> = Each extends Named<infer Id extends string, unknown> ? (string extends Id ? never : Id) : never;
