/**
 * Runs work that only tells of something, such as a log line or a listener, so that its failure cannot become the
 * failure of what it tells of. That includes a promise which it returns and which is rejected later.
 */
export function aside(work: () => unknown, onFailure: (error: unknown) => void = () => {}): void {
  const failed = (error: unknown): void => {
    try {
      onFailure(error);
    } catch {
      // There is nobody left to tell.
    }
  };
  try {
    const result = work();
    if (result instanceof Promise) result.catch(failed);
  } catch (error) {
    failed(error);
  }
}
