// What a person must give with a yes: the typed phrase, and fresh proof of who they are.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/requests.ts';
import { isPhrase } from '../../core/values/phrase.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { Field } from '../parts/field.tsx';
import { Notice } from '../parts/notice.tsx';
import { requestLink, useRoute } from '../route.ts';
import { providerLink, serverNow, useSession } from '../session.ts';

const FRESH_MS = 5 * 60_000;
const PAUSE_MS = 1200;

function Reauthenticate({ id, code, onCode }: { id: string; code: string; onCode: (code: string) => void }): VNode {
  const { principal } = useSession();
  // Only the wording rests on this mark in the address. The server keeps its own time.
  const isBack = serverNow() - Number(useRoute().query.again) < FRESH_MS;
  const link = providerLink({ again: true, returnTo: `${requestLink(id)}?again=${serverNow()}` });
  const hasProvider = principal.method === 'oidc';
  if (hasProvider && isBack) {
    return (
      <Notice tone="info" icon="key" title="You have signed in again">
        <p>
          That holds for a few minutes. After that, <a href={link}>sign in once more</a>.
        </p>
      </Notice>
    );
  }
  if (!hasProvider && !principal.has_totp) {
    return (
      <Notice tone="warn" icon="key" title="To approve this, you must prove who you are again">
        <p>A token cannot do that. Ask an operator for a totp_secret, or sign in through an identity provider.</p>
      </Notice>
    );
  }
  // Both ways are offered, since some providers cannot make a person log in again.
  return (
    <>
      {principal.has_totp && (
        <Field
          label="One-time code"
          hint="From your authenticator app. This request needs fresh proof of who you are."
          inputMode="numeric"
          autocomplete="one-time-code"
          value={code}
          onValue={onCode}
        />
      )}
      {hasProvider && (
        <Notice
          tone="info"
          icon="key"
          title={
            principal.has_totp ? 'Or prove it with your organisation' : 'To approve this, first prove who you are again'
          }
        >
          <p>
            <a href={link}>Sign in again</a>. You come back to this request.
          </p>
        </Notice>
      )}
    </>
  );
}

interface Approving {
  fields: VNode;
  /** Undefined until the phrase is typed. */
  approval: Decision | undefined;
}

export function useApproval(request: RequestView, phrase: string | null): Approving {
  const [typed, setTyped] = useState('');
  const [code, setCode] = useState('');
  const [isDone, setDone] = useState(false);
  const isReady = phrase === null || isPhrase(typed, phrase);
  // Nobody is told off while they may still be typing.
  useEffect(() => {
    setDone(false);
    const timer = typed.trim() === '' ? undefined : setTimeout(() => setDone(true), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const given = { phrase: typed.trim() || undefined, code: code.replaceAll(/\s/g, '') || undefined };
  const fields = (
    <>
      {request.reauth_required && <Reauthenticate id={request.id} code={code} onCode={setCode} />}
      {phrase !== null && (
        <Field
          label={
            <>
              To approve, type <code class="phrase">{visibleLine(phrase)}</code>
            </>
          }
          // The hint keeps the room that a complaint takes, so that the buttons do not move when one comes.
          hint="This step needs more than a click."
          complaint={isDone && !isReady ? 'That is not the phrase shown above.' : undefined}
          value={typed}
          onValue={setTyped}
        />
      )}
    </>
  );
  return { fields, approval: isReady ? { action: 'approve', ...given } : undefined };
}
