import { refuse } from '../../core/errors/refusal.ts';

/** Loads a plug-in's optional libraries, or says how to install them. `subject` is such as `The Stripe pack`. */
export async function loadPeers<T>(subject: string, packages: string[], load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.endsWith('MODULE_NOT_FOUND')) throw error;
    return refuse(
      'invalid_config',
      `${subject} needs a library that is not installed.`,
      `Run: npm install ${packages.join(' ')}`,
    );
  }
}
