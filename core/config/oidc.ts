import { z } from 'zod';
import { problem, quote, strictObject, suggest, type Problem } from '../errors/problem.ts';
import { positiveDurationSchema } from '../values/duration.ts';
import { userIdSchema } from '../values/ids.ts';

/** A host's name or address, as a URL or a socket has it. */
export function isLoopback(host: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

function isIssuer(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, pathname } = new URL(text);
  const isProtected = protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
  return isProtected && !pathname.includes('/.well-known/');
}

const name = z.string().min(1, 'This is empty.\nSet the environment variable that it comes from.');

const fields = strictObject({
  issuer: z.string().refine(isIssuer, "This is not an issuer.\nGive the provider's https URL, without /.well-known/…"),
  client_id: name,
  client_secret: name.optional().describe('Default: a public client'),
  scopes: z.array(name).default(['profile', 'email']).describe('Besides `openid`'),
  id_claim: name.optional().describe("The claim that is a person's id. Default: `sub`, unless `person_clients` is set"),
  roles_claim: name.default('roles').describe('A claim, or a dotted path into one, that lists groups or roles'),
  roles: z.record(z.string(), z.array(z.string())).optional().describe('Default: each role under its own name'),
  admit_everyone: z.boolean().default(false).describe('Also people with none of those values'),
  session: positiveDurationSchema
    .refine((ms) => ms >= 1000 && ms <= 30 * 86_400_000, 'A sign-in lasts from 1s to 30d.\nGive one such as 8h.')
    .prefault('8h'),
  audience: name.optional().describe('Turns on JWT bearer tokens, which must name this audience'),
  person_clients: z.array(name).default([]).describe("Clients whose JWTs count as the person's own word"),
  machines: z.record(z.string(), userIdSchema).default({}).describe("From a JWT's `sub` to a service or an agent"),
});

/** Microsoft Entra ID, in its public, government and China clouds, and for external tenants. */
const ENTRA = /^https:\/\/([\w.-]+\.)?(microsoftonline\.(com|us|cn)|sts\.windows\.net|ciamlogin\.com)\//i;

/**
 * With `person_clients` a person arrives with two kinds of token. If those gave two ids, one person could approve their
 * own task under `not_requester`, or make a quorum of two. So the config must name a claim that is the same in both.
 */
export const oidcSchema = fields
  .superRefine(({ issuer, id_claim: claim, person_clients: clients }, context) => {
    if (clients.length === 0) return;
    const add = (message: string): void => context.addIssue({ code: 'custom', path: ['id_claim'], message });
    if (ENTRA.test(issuer) && (claim ?? 'sub') === 'sub') {
      add(
        "Entra gives a person another `sub` in each application, so one person would have two ids.\nSet it to 'oid'.",
      );
    } else if (claim === undefined) {
      add(
        "`person_clients` needs this, because one person must have one id in ID tokens and access tokens.\nName a claim that is the same in both: 'oid' for Entra, and 'sub' for Okta, Auth0 and Keycloak.",
      );
    }
  })
  .transform(({ id_claim = 'sub', ...rest }) => ({ ...rest, id_claim }));
export type OidcInput = z.input<typeof oidcSchema>;
export type Oidc = z.output<typeof oidcSchema>;

/** From a value of the provider's claim to the roles that it gives. `roles` are all that mean something here. */
export function rolesByGroup(oidc: Oidc, roles: readonly string[]): Map<string, string[]> {
  return new Map(oidc.roles ? Object.entries(oidc.roles) : roles.map((role) => [role, [role]]));
}

/** What `oidc` gets wrong about the rest of the config. */
export function oidcProblems(oidc: Oidc, roles: string[], principals: { id: string; kind: string }[]): Problem[] {
  const problems: Problem[] = [];
  const add = (path: string[], message: string, remedy: string): void =>
    void problems.push(problem(['oidc', ...path], message, remedy));
  for (const [value, given] of Object.entries(oidc.roles ?? {})) {
    for (const role of given.filter((each) => !roles.includes(each))) {
      add(
        ['roles', value],
        `The role ${quote(role)} is not built in, and no rule names it.`,
        suggest(role, roles, 'roles'),
      );
    }
  }
  const machines = principals.filter(({ kind }) => kind !== 'person').map(({ id }) => id);
  for (const [subject, id] of Object.entries(oidc.machines)) {
    if (machines.includes(id)) continue;
    add(['machines', subject], `${quote(id)} is no service or agent.`, 'List it in `principals`; it needs no token.');
  }
  if (oidc.audience === oidc.client_id) {
    add(['audience'], 'This is the client id, so an ID token would pass for an access token.', 'Give the API its own.');
  }
  const hasCallers = oidc.person_clients.length + Object.keys(oidc.machines).length > 0;
  if (hasCallers && oidc.audience === undefined) {
    add(['audience'], '`person_clients` and `machines` need this.', "Add the `aud` of the API's tokens.");
  }
  return problems;
}
