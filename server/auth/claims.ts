// From what the identity provider says, to who the caller is here.
import { z } from 'zod';
import { rolesByGroup, type Oidc } from '../../core/config/oidc.ts';
import { isProgram, type Settings } from '../../core/config/settings.ts';
import { quote } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { userIdSchema } from '../../core/values/ids.ts';
import { valueAt, type Json, type JsonObject } from '../../core/values/json.ts';
import { clientOf, emailVerdict, isClientsOwn, isLeftOut, signInSubject } from './dialects.ts';
import { identityOf, type Identity } from './identity.ts';

/** How far the provider's clock may differ from ours. */
export const SKEW_MS = 30_000;

/** All that is kept of a person's claims. Roles are worked out from it at each request, under the config of the day. */
export const personSchema = z.object({
  id: z.string(),
  groups: z.array(z.string()),
  authenticatedAt: z.number().optional(),
  /** Why `groups` may be empty although the person has some. `left_out` means that the provider said so. */
  rolesClaim: z.enum(['absent', 'left_out']).optional(),
});
export type Person = z.output<typeof personSchema>;

/** A claim's name may itself hold dots, as a URL does. */
export function claimAt(claims: JsonObject, name: string): Json | undefined {
  return valueAt(claims, [name]) ?? valueAt(claims, name.split('.'));
}

export function personIn(claims: JsonObject, oidc: Oidc, settings: Settings): Person {
  const id = idIn(claims, oidc);
  const claimed = claimAt(claims, oidc.roles_claim);
  const groups = [...rolesByGroup(oidc, settings.roles).keys()].filter((group) => [claimed].flat().includes(group));
  const at = typeof claims.auth_time === 'number' ? claims.auth_time * 1000 : Infinity;
  const authenticatedAt = at < Date.now() + SKEW_MS ? Math.min(at, Date.now()) : undefined;
  if (isLeftOut(claims, oidc.roles_claim)) return { id, groups, authenticatedAt, rolesClaim: 'left_out' };
  return { id, groups, authenticatedAt, rolesClaim: claimed === undefined ? 'absent' : undefined };
}

function idIn(claims: JsonObject, { id_claim: claim }: Oidc): string {
  const claimed = claimAt(claims, claim);
  if (claimed === undefined) {
    const remedy = 'Have it put that claim in ID tokens and access tokens, or name another in `oidc.id_claim`.';
    refuse('forbidden', `The provider did not send the claim ${quote(claim)}, which is a person's id here.`, remedy);
  }
  const id = userIdSchema.safeParse(claimed).data;
  if (id === undefined) {
    const remedy = 'Set `oidc.id_claim` to a claim of 1 to 128 letters, digits and . _ : @ + | -';
    refuse('forbidden', `The provider's claim ${quote(claim)} is no valid id.`, remedy);
  }
  if (claim !== 'email') return id;
  const verdict = emailVerdict(claims);
  if (verdict === undefined) {
    const remedy = "Set `oidc.id_claim` to a claim that people cannot edit: 'oid' for Entra, and otherwise 'sub'.";
    refuse('forbidden', `The provider sends no \`email_verified\`, so anyone might claim the address ${id}.`, remedy);
  }
  if (!verdict) {
    refuse('forbidden', `The provider does not say that ${id} is verified.`, 'Verify the address with the provider.');
  }
  return id;
}

/** Whoever gets in can approve the tasks that are submitted for them, so an account with the provider is not enough. */
export function admit({ id, groups, authenticatedAt, rolesClaim }: Person, oidc: Oidc, settings: Settings): Identity {
  const listed = settings.principals.find((principal) => principal.id === id);
  if (isProgram(settings, id)) {
    refuse('forbidden', `The id ${id} belongs to a program here.`, 'Sign in with another account.');
  }
  const claim = quote(oidc.roles_claim);
  if (!listed && rolesClaim === 'left_out') {
    refuse(
      'forbidden',
      `The provider left the claim ${claim} out of the token of ${id}, as Entra does for anyone in over 200 groups.`,
      'Have it send app roles, or only the groups that are assigned to the application. Or list the person in `principals`.',
    );
  }
  const known = rolesByGroup(oidc, settings.roles);
  if (!listed && !oidc.admit_everyone && !groups.some((group) => known.has(group))) {
    const ask = `Use another account, or ask whoever runs this Belayer for a role in the provider's claim ${claim}, or for an entry in \`principals\`.`;
    if (rolesClaim === undefined) refuse('forbidden', `${id} has no access to this Belayer.`, ask);
    const remedy = `${ask} If you have a role, the provider must be set to send it, under the name in \`oidc.roles_claim\`.`;
    refuse('forbidden', `${id} has no access to this Belayer, because the provider sent no claim ${claim}.`, remedy);
  }
  const roles = [...(listed?.roles ?? []), ...groups.flatMap((group) => known.get(group) ?? [])];
  return { ...identityOf({ id, kind: 'person', roles }, 'oidc', settings), authenticatedAt };
}

/** An agent may hold a token that a person let it have. So a token counts as the person only from a trusted client. */
export async function bearerOf(
  claims: JsonObject,
  oidc: Oidc,
  settings: Settings,
  readPerson: (claims: JsonObject) => Promise<Person>,
): Promise<Identity> {
  const machine = valueAt(oidc.machines, [typeof claims.sub === 'string' ? claims.sub : '']);
  const principal = settings.principals.find(({ id }) => id === machine);
  if (principal) return identityOf(principal, 'oidc', settings);
  if (isClientsOwn(claims) || !oidc.person_clients.some((trusted) => trusted === clientOf(claims))) {
    const remedy =
      'List its `sub` in `oidc.machines` or, if only people use its client, that in `oidc.person_clients`.';
    refuse('forbidden', 'The JWT is valid, but stands for nobody here.', remedy);
  }
  const sub = signInSubject(claims);
  if (sub === undefined && oidc.id_claim === 'sub') {
    const message = "The JWT's `sub` is not the one that this person signs in with, so they would have two ids.";
    refuse('forbidden', message, "Set `oidc.id_claim` to 'oid'.");
  }
  return admit(await readPerson({ ...claims, sub: sub ?? null }), oidc, settings);
}
