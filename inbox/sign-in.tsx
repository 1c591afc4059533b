import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Refusal } from '../core/errors/refusal.ts';
import { useAct } from './act.ts';
import { useLoad } from './load.ts';
import { Button } from './parts/button.tsx';
import { Field } from './parts/field.tsx';
import { Failure } from './parts/notice.tsx';
import { useTitle } from './parts/page.tsx';
import { enterInbox, providerLink, readProviderFailure, readSession, signIn, wantedPage } from './session.ts';

interface Props {
  hasProvider: boolean;
  failure: Refusal | undefined;
  /** Whoever is still signed in, although a later sign-in has failed. */
  current?: string | undefined;
  onDone: () => void;
}

export function SignInPage({ hasProvider, failure, current, onDone }: Props): VNode {
  const [token, setToken] = useState('');
  const act = useAct();
  const returnTo = wantedPage();
  const [, subject] = /^#\/(request|task)s\/[^?]/.exec(returnTo) ?? [];
  useTitle('Sign in');
  const submit = (event: Event): void => {
    event.preventDefault();
    act.run(() => signIn(token.trim()).then(onDone));
  };
  return (
    <main class="sign-in">
      <div class="card stack">
        <img src="icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Belayer</h1>
        {!act.failure && <Failure refusal={failure} />}
        <p class="muted">
          {subject && `Signing in leads on to the ${subject} that you opened. `}
          Your decisions are recorded under the name that you sign in with.
        </p>
        {current !== undefined && <Button onPress={onDone}>Go on as {current}</Button>}
        {hasProvider && (
          <>
            <a class="button strong" href={providerLink({ again: false, returnTo })}>
              Sign in with your organisation
            </a>
            <a class="button" href={providerLink({ again: false, otherAccount: true, returnTo })}>
              Use another account
            </a>
          </>
        )}
        <form class="stack" onSubmit={submit}>
          <Field
            label={hasProvider ? 'Or with a token' : 'Token'}
            hint="With belayer dev, open the link that it printed."
            type="password"
            autocomplete="current-password"
            required
            value={token}
            onValue={setToken}
          />
          <button class={hasProvider ? 'button' : 'button strong'} aria-disabled={act.isBusy}>
            Sign in
          </button>
        </form>
        <Failure refusal={act.failure} />
      </div>
    </main>
  );
}

/** Where the server leads after a sign-in with the provider has failed. */
export function FailedSignInPage(): VNode | null {
  const { value, failure } = useLoad(() => Promise.all([readSession(), readProviderFailure().catch(() => null)]), null);
  if (!value && !failure) return null;
  const [session, refusal] = value ?? [];
  return (
    <SignInPage
      hasProvider={session?.oidc ?? false}
      failure={refusal ?? failure}
      current={session?.principal?.id}
      onDone={enterInbox}
    />
  );
}
