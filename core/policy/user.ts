import { z } from 'zod';
import { strictObject } from '../errors/problem.ts';
import { LEVELS } from '../values/names.ts';

export const levelSchema = z.enum(LEVELS);
export type Level = z.output<typeof levelSchema>;

export const userSchema = strictObject({
  contacts: z.array(z.string()).optional().describe('Default: those whom a person has approved for this user'),
  services: z.array(z.string()).optional().describe('What the user has connected. Default: everything'),
  confirmation_level: levelSchema.default('default'),
  roles: z.array(z.string()).default([]).describe('Count when a delegate acts for this user'),
});
export type User = z.output<typeof userSchema>;

/** The submission's level replaces the user's, but an agent can only tighten it. */
export function levelFor(user: User, asked: Level | null, byAgent: boolean): Level {
  const own = user.confirmation_level;
  return asked === null || (byAgent && LEVELS.indexOf(asked) > LEVELS.indexOf(own)) ? own : asked;
}
