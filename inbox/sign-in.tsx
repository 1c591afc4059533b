import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Refusal } from '../core/errors/refusal.ts';
import { useAct } from './act.ts';
import { Field } from './parts/field.tsx';
import { Failure } from './parts/notice.tsx';
import { useTitle } from './parts/page.tsx';
import { providerLink, signIn } from './session.ts';

interface Props {
  hasProvider: boolean;
  failure: Refusal | undefined;
  onDone: () => void;
}

export function SignInPage({ hasProvider, failure, onDone }: Props): VNode {
  const [token, setToken] = useState('');
  const act = useAct(onDone);
  useTitle('Sign in');
  const submit = (event: Event): void => {
    event.preventDefault();
    act.run(() => signIn(token.trim()));
  };
  return (
    <main class="sign-in">
      <div class="card stack">
        <img src="icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Belayer</h1>
        <p class="muted">Your decisions are recorded under the name that you sign in with.</p>
        {hasProvider && (
          <a class="button strong" href={providerLink({ again: false, returnTo: location.hash })}>
            Sign in with your organisation
          </a>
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
        <Failure refusal={act.failure ?? failure} />
      </div>
    </main>
  );
}
