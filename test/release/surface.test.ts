import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT, SURFACE } from './surface.ts';

test.each(Object.entries(SURFACE))('%s is current; if the change is meant, run `npm run pin`', async (file, make) => {
  expect(await make()).toBe(readFileSync(new URL(file, ROOT), 'utf8'));
});
