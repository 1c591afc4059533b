// The guards that `npm run mutate` removes. Only a test can catch those that the simulator does not reach.
import { ERASURE } from './erasure.ts';
import { FLAGS } from './flags.ts';
import type { Guard } from './guard.ts';
import { RESTORES } from './restores.ts';
import { SIMULATED } from './simulated.ts';
import { TEAMS } from './teams.ts';

export const GUARDS: Record<string, Guard> = { ...SIMULATED, ...RESTORES, ...TEAMS, ...ERASURE, ...FLAGS };

export const isSimulated = (name: string): boolean => Object.hasOwn(SIMULATED, name);
