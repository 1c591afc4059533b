import { expect, test } from 'vitest';
import { suggest } from '../../core/errors/problem.ts';

test('a slip gets the nearest name, and a word is never taken for its opposite', () => {
  const remedyFor = (typed: string) => suggest(typed, ['read', 'write', 'irreversible'], 'effects');
  expect(remedyFor('ireversible')).toBe('Did you mean "irreversible"?');
  expect(remedyFor('reversible')).toBe('The effects are read, write, irreversible.');
});
