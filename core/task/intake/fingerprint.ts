// Whether a submission that reuses an id is the one that made the task.
import type { Keyed } from '../../values/hash.ts';
import type { Submitted } from './submission.ts';

/** Sets a fingerprint apart from those of format 1, which are bare hashes. */
const PREFIX = '2:';

export interface Fingerprints {
  /** What a new task is given. */
  current: string;
  /** What format 1 gave the same submission. It dropped the floors of a built plan, so they are left out. */
  format1: () => string;
}

/** `whose` holds whatever else makes two submissions differ, such as their user. */
export function fingerprintsOf({ content, minTiers }: Submitted, whose: unknown[], keyed: Keyed): Fingerprints {
  const hash = (steps: object[]): string =>
    keyed([...whose, { ...content, steps, authoring: content.authoring?.source }]);
  const steps = content.steps.map(({ traits: _traits, ...step }) => step);
  return {
    current: PREFIX + hash(steps),
    format1: () => hash(steps.map((step, index) => ({ ...step, minWindowMs: undefined, min_tier: minTiers?.[index] }))),
  };
}

export function isRepeat(stored: string, { current, format1 }: Fingerprints): boolean {
  return stored === (stored.startsWith(PREFIX) ? current : format1());
}
