import { Secret, TOTP } from 'otpauth';
import type { Routes } from '../../client/client.ts';
import {
  decisionSchema,
  delegationSchema,
  itemQuerySchema,
  readerSchema,
  requestQuerySchema,
} from '../../core/api/inputs.ts';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';
import type { Request } from '../../core/stored/request.ts';
import { NO_REQUEST } from '../../core/task/answers/decision.ts';
import type { DecideCommand } from '../../core/task/commands.ts';
import { everyStep } from '../../core/task/pages.ts';
import { revealed } from '../../core/view/reveal.ts';
import { requestSummary } from '../../core/view/summary.ts';
import { spendCode, tryCode } from '../../ledger/access/codes.ts';
import { loadLarge } from '../../ledger/large/load.ts';
import { insertGrant } from '../../ledger/policy/grants.ts';
import { listRequests } from '../../ledger/tasks/list-requests.ts';
import { loadRequest } from '../../ledger/tasks/requests.ts';
import { showOneRequest, showRequest, showRequestItems, showTask } from '../../ledger/tasks/show.ts';
import { vetted } from '../../ledger/tasks/vet.ts';
import { actingAs, maySee, read, tell, viewerOf, visibleTask, type Caller } from './caller.ts';
import { afterEdit, afterLeavingOut } from './edits.ts';
import { auditIfForbidden } from './forbidden.ts';
import { grantWithApproval } from './grants.ts';

export function requestRoutes(
  caller: Caller,
): Pick<Routes, 'requests' | 'request' | 'requestItems' | 'decide' | 'reveal'> {
  const { ledger } = caller;
  return {
    requests: (async (query: unknown) => {
      const { view, decidable, on_behalf_of, ...filter } = read(requestQuerySchema, query);
      const acting = await actingAs(caller, { on_behalf_of });
      if (decidable && (filter.status ?? 'open') !== 'open')
        refuse(
          'bad_request',
          `A request that is ${filter.status} cannot be decided.`,
          'Leave out `status`, or `decidable`.',
        );
      const decider = decidable ? acting.actor : undefined;
      const reader = { actor: acting.actor, policy: ledger.settings.policy };
      return listRequests(ledger, { ...filter, viewer: viewerOf(acting), decider }, async (request, now) =>
        view === 'summary' ? requestSummary(request, now, reader) : showRequest(ledger, request, now),
      );
    }) as Routes['requests'],
    async request(id, options) {
      const { request, now } = await visibleRequest(await actingAs(caller, read(readerSchema, options)), id);
      return showOneRequest(ledger, request, now);
    },
    async requestItems(id, filter) {
      const query = read(itemQuerySchema, filter);
      const { request } = await visibleRequest(await actingAs(caller, query), id);
      return showRequestItems(ledger, request, query);
    },
    async reveal(id, options) {
      const acting = await actingAs(caller, read(delegationSchema, options));
      const { request } = await visibleRequest(acting, id);
      const { task } = await tell(acting, request.shown.task, { type: 'reveal', request: id });
      await loadLarge(ledger, [request, ...everyStep(task)]);
      return revealed(task, request);
    },
    async decide(id, body) {
      const decision = read(decisionSchema, body, 'invalid_decision');
      const acting = await actingAs(caller, decision);
      const { request } = await visibleRequest(acting, id);
      const given: DecideCommand = { type: 'decide', request: id, decision };
      const taskId = request.shown.task;
      const command = await vetted(ledger, given, () => visibleTask(acting, taskId));
      const isApproval = decision.action === 'approve' && request.status === 'open';
      const grant = isApproval
        ? await auditIfForbidden(acting, 'grant', () => grantWithApproval(acting, request, decision))
        : undefined;
      const code = isApproval && decision.code ? await checkCode(acting, decision.code) : undefined;
      const actor = code ? { ...acting.actor, authenticatedAt: code.now } : acting.actor;

      const { task, now } = await tell({ ...acting, actor }, taskId, command, {
        async alongside(transaction) {
          if (code) await spendCode(transaction, actor.id, code.counter);
          if (grant) await insertGrant(ledger, transaction, grant, actor);
        },
      });
      if (decision.leave_out) return afterLeavingOut(acting, task, request.steps[0] ?? 0, now);
      return task.request?.edit ? afterEdit(acting, task, now) : showTask(ledger, { task, now });
    },
  };
}

async function visibleRequest(caller: Caller, id: string): Promise<{ request: Request; now: number }> {
  const { ledger } = caller;
  const { request, now } = await ledger.database.read(async (snapshot) => ({
    request: await loadRequest(ledger, snapshot.db, id),
    now: await snapshot.now(),
  }));
  if (request) {
    const { task, user, requested_by: requestedBy } = request.shown;
    if (await maySee(caller, { id: task, user, requestedBy })) return { request, now };
  }
  throw new BelayerError(NO_REQUEST);
}

/** RFC 6238 with the usual settings: SHA-1, six digits, 30 seconds, and one period of drift. */
function checkCode({ ledger, actor }: Caller, code: string): ReturnType<typeof tryCode> {
  const secret = ledger.settings.principals.find(({ id }) => id === actor.id)?.totpSecret;
  if (!secret)
    refuse('reauth_required', `${actor.id} has no totp_secret, so no code can be checked.`, 'Add one in the config.');
  const totp = new TOTP({ secret: Secret.fromBase32(secret.replaceAll(' ', '')) });
  const token = code.replaceAll(/\s/g, '');
  return tryCode(ledger, actor, (timestamp) => {
    const drift = /^\d{6}$/.test(token) ? totp.validate({ token, timestamp, window: 1 }) : null;
    return drift === null ? undefined : totp.counter({ timestamp }) + drift;
  });
}
