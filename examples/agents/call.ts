import { BelayerError, type Call, type Client } from 'belayer/client';

/** One guarded call, waited for as long as a person takes. Gives what the model should be told. */
export async function guarded(belayer: Client, call: Call & { id: string }): Promise<string> {
  try {
    for (;;) {
      // Repeating the id goes on waiting for the same task.
      const { status, result, message, instead } = await belayer.call(call);
      if (status !== 'pending') return JSON.stringify({ status, result, message, instead });
    }
  } catch (error) {
    if (error instanceof BelayerError && error.status === 422) return error.message;
    throw error;
  }
}

/** Model APIs take no dots in a tool's name. */
export const plain = (name: string): string => name.replaceAll('.', '_');

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. See examples/agents/README.md.`);
  return value;
}
