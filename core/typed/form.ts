// The answer to a form, worked out from the form's schema.
import type { FormField } from '../tool/form.ts';
import type { Flat } from './json.ts';

type Frozen<T> = { readonly [Key in keyof T]: Frozen<T[Key]> };

/** A flat JSON Schema. */
export interface Form {
  readonly type: 'object';
  readonly title?: string;
  readonly description?: string;
  readonly properties: Readonly<Record<string, Frozen<FormField>>>;
  readonly required?: readonly string[];
}

type ChoiceIn<Field> = Field extends { enum: readonly (infer Choice)[] }
  ? Choice
  : Field extends { oneOf: readonly { const: infer Choice }[] } | { anyOf: readonly { const: infer Choice }[] }
    ? Choice
    : string;

type ValueOf<Field> = Field extends { type: 'string' }
  ? ChoiceIn<Field>
  : Field extends { items: infer Items }
    ? ChoiceIn<Items>[]
    : Field extends { type: 'boolean' }
      ? boolean
      : number;

type RequiredIn<Schema> = Schema extends { required: readonly (infer Name)[] } ? Name : never;

export type AnswerTo<Schema extends Form, Fields = Schema['properties']> = Flat<
  { [Name in Extract<keyof Fields, RequiredIn<Schema>>]: ValueOf<Fields[Name]> } & {
    [Name in Exclude<keyof Fields, RequiredIn<Schema>>]?: ValueOf<Fields[Name]>;
  }
>;
