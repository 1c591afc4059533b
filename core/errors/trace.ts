/** What may be logged of an unforeseen error: its kind and place, and never its message, which may quote content. */
export function traceOf(error: unknown): object {
  if (!(error instanceof Error)) return { error: typeof error };
  const { name, message, stack = '', code } = error as Error & { code?: string };
  const start = stack.indexOf(message);
  const frames = start < 0 ? [] : stack.slice(start + message.length).match(/(?<=^ +at ).*/gm);
  return { error: name, code: /^\w{1,40}$/.test(code ?? '') ? code : undefined, frames };
}
