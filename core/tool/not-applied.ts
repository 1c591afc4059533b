// A registered symbol, because a config and its worker may load separate copies of this package.
const BRAND = Symbol.for('belayer.NotApplied');

/** Thrown by a tool to say that certainly nothing happened. Any other error leaves the outcome unknown. */
export class NotApplied extends Error {
  override readonly name = 'NotApplied';
  /** A tier-1 or tier-2 call is then tried again. Default false. */
  readonly retryable: boolean;

  constructor(message: string, options: { retryable?: boolean; cause?: unknown } = {}) {
    super(message, options);
    this.retryable = options.retryable ?? false;
    Object.defineProperty(this, BRAND, { value: true });
  }
}

export function isNotApplied(error: unknown): error is NotApplied {
  return error instanceof Error && BRAND in error;
}
