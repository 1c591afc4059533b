import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { BelayerError } from '../../core/errors/refusal.ts';
import { loadSettings } from '../../runtime/config/settings.ts';
import { SCHEMAS } from '../../scripts/schemas.ts';
import { folderWith } from '../support/folder.ts';
import { TOOLS } from './pure.ts';

it('names every problem of a policy file, with its line', async () => {
  const text = [
    'cancel_windw: 5m',
    'soft_window: soon',
    'rules:',
    '  - { id: a, match: { tools: [wrte] }, action: deny }',
    "  - { id: b, match: { amount_over: '1,000 USD' }, tier: 4 }",
  ];
  const policy = join(folderWith({ 'policy.yaml': text.join('\n') }), 'policy.yaml');
  const { problems } = (await loadSettings({ tools: TOOLS, policy }).catch((error: unknown) => error)) as BelayerError;
  expect(
    problems.map(({ path, message, remedy }) => `${/:(\d+):/.exec(path)?.[1]} ${message} ${remedy}`).toSorted(),
  ).toEqual([
    expect.stringMatching(/^1 .*Did you mean "cancel_window"/),
    expect.stringMatching(/^2 This is not a duration/),
    expect.stringMatching(/^4 .*Did you mean "write"/),
    expect.stringMatching(/^5 .*could be read in two ways/),
  ]);
});

it.each(Object.keys(SCHEMAS))('publishes the current schema of a %s (npm run schemas writes it)', (name) => {
  expect(JSON.parse(readFileSync(`schemas/${name}.json`, 'utf8'))).toEqual(SCHEMAS[name]);
});
