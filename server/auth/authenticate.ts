import type { Context } from 'hono';
import { VIA_HEADER, VIAS } from '../../client/wire.ts';
import type { Actor } from '../../core/actor.ts';
import type { Settings } from '../../core/config.ts';
import { refuse } from '../../core/refusal.ts';
import { principalWith } from './tokens.ts';

export function authenticator(settings: Settings): (c: Context) => Promise<Actor> {
  return async (c) => {
    const token = /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    if (token === undefined)
      refuse('unauthenticated', 'The request has no token.', 'Send "Authorization: Bearer <token>".');
    const { id, kind, roles } =
      principalWith(token, settings) ??
      refuse('unauthenticated', 'The token is not known.', "Use the token of one of the config's principals.");
    const via = VIAS.find((name) => name === c.req.header(VIA_HEADER)) ?? 'http';
    return {
      id,
      kind,
      roles: kind === 'agent' ? [] : roles.filter((role) => settings.roles.includes(role)),
      via,
      verified: true,
    };
  };
}
