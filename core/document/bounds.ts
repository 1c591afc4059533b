export const MAX_BYTES = 10 * 2 ** 20;
export const MAX_DEPTH = 64;
