import { refuse } from '../../core/refusal.ts';

/** Loads a pack's optional libraries, or says how to install them. */
export async function loadPeers<T>(pack: string, packages: string[], load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.endsWith('MODULE_NOT_FOUND')) throw error;
    return refuse(
      'invalid_config',
      `The ${pack} pack needs a library that is not installed.`,
      `Run: npm install ${packages.join(' ')}`,
    );
  }
}
