// A submission that is retried under its id after an upgrade must find its task.
import { expect, test } from 'vitest';
import { checkConfig } from '../../core/config/settings.ts';
import { assign } from '../../core/task/intake/assign.ts';
import { isRepeat } from '../../core/task/intake/fingerprint.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import { hashJson } from '../../core/values/hash.ts';
import { ANN } from '../policy/pure.ts';
import { createWorld, step } from '../support/world.ts';

const settings = checkConfig({ tools: createWorld().tools });
const built = { step: 1, effect: 'write', status: 'pending', verdict: { outcome: 'confirm', rules: [] } };
const raised = { ...built, tier: 3, confirmation: 'hard', cancel_window: '30s' };

async function fingerprintsOf(only: object) {
  const submitted = await checkSubmission({ plan: { steps: [only] } }, settings);
  return assign(submitted, ANN, { id: 'task', agent: null, now: 0, keyed: hashJson }).fingerprints;
}

// The hashes are those that release 0.1.0 gives these steps.
test.each([
  ['a written plan', {}, '6d04d90520a0c9ed18ea349024f8a1bb783399d9f806364895ccb4b4546663ae'],
  [
    'a built plan with floors',
    { ...raised, min_tier: null },
    'ae193cbc58006ef72bce9cc40f02ef1d8e6117c3cf82eefb2f418a023c0ab32c',
  ],
  [
    'a built plan whose floor is above its min_tier',
    { ...raised, min_tier: 2 },
    '8be30b4c5ae9e1e0777fefd281d563be2edbe988e1ac4a027cd688ee0983edbe',
  ],
])('%s is a repeat of the task that it made under format 1, and of no other', async (_, more, stored) => {
  expect(isRepeat(stored, await fingerprintsOf(step('write', 'a', more)))).toBe(true);
  expect(isRepeat(stored, await fingerprintsOf(step('write', 'b', more)))).toBe(false);
});

test('a plan with other floors is no repeat of a task that was made since', async () => {
  const { current } = await fingerprintsOf(step('write', 'a', built));
  expect(isRepeat(current, await fingerprintsOf(step('write', 'a', built)))).toBe(true);
  expect(isRepeat(current, await fingerprintsOf(step('write', 'a', raised)))).toBe(false);
});
