/** Content, as it is stored. */
export type Sealed = string & { readonly sealed: unique symbol };

/** `place` names the row, so that content cannot be moved to another. */
export interface Codec {
  seal(value: unknown, place: string): Sealed;
  open(sealed: Sealed, place: string): unknown;
}

export const plainCodec: Codec = {
  seal: (value) => JSON.stringify(value) as Sealed,
  open: (sealed): unknown => JSON.parse(sealed),
};
