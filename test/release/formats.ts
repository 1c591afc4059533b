import { readFileSync } from 'node:fs';
import { FORMAT_VERSION } from '../../ledger/administration/migrate.ts';

/** Every version there has been. A new one fails the tests until `npm run pin` has recorded it. */
export const FORMATS = Array.from({ length: FORMAT_VERSION }, (_, index) => `format-${index + 1}`);

/** Only the latest must hold every status and directive that there is today. */
export const isLatest = (format: string) => format === FORMATS.at(-1);

export const fixture = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');
