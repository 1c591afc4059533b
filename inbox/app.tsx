import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import type { Refusal } from '../core/errors/refusal.ts';
import { HistoryPage } from './lists/history.tsx';
import { InboxPage } from './lists/inbox.tsx';
import { TasksPage } from './lists/tasks.tsx';
import { useLoad } from './load.ts';
import { Failure } from './parts/notice.tsx';
import { Empty, Page } from './parts/page.tsx';
import { AgentsPage } from './policy/agents.tsx';
import { BreakersPage } from './policy/breakers.tsx';
import { GateHealthPage } from './policy/gate-health.tsx';
import { GrantsPage } from './policy/grants.tsx';
import { LimitsPage } from './policy/limits.tsx';
import { RequestPage } from './request/page.tsx';
import { useRoute, type Route } from './route.ts';
import { readSession, refusalOf, SessionContext, SIGNED_OUT, signIn, takeLinkToken } from './session.ts';
import { Shell } from './shell.tsx';
import { SignInPage } from './sign-in.tsx';
import { TaskPage } from './task/page.tsx';

function Routed({ page, id, query }: Route): VNode {
  const [error] = useErrorBoundary() as [unknown, unknown];
  if (error) return <Failure refusal={refusalOf(error)} />;
  switch (page) {
    case '':
    case 'requests':
      return id ? <RequestPage id={id} /> : <InboxPage query={query} />;
    case 'tasks':
      return id ? <TaskPage id={id} /> : <TasksPage query={query} />;
    case 'history':
      return <HistoryPage query={query} />;
    case 'grants':
      return <GrantsPage />;
    case 'limits':
      return <LimitsPage query={query} />;
    case 'breakers':
      return <BreakersPage />;
    case 'agents':
      return <AgentsPage />;
    case 'gate-health':
      return <GateHealthPage query={query} />;
    default:
      return (
        <Page title="No such page">
          <Empty title="Nothing is at this address">
            Check the link, or go to <a href="#/">the inbox</a>.
          </Empty>
        </Page>
      );
  }
}

export function App(): VNode | null {
  const route = useRoute();
  const [linkFailure, setLinkFailure] = useState<Refusal>();
  const { value, failure, reload } = useLoad(async () => {
    const token = takeLinkToken();
    if (token !== null) setLinkFailure(await signIn(token).then(() => undefined, refusalOf));
    return readSession();
  }, null);

  useEffect(() => {
    const onLink = (): void => {
      if (!location.hash.startsWith('#/')) reload();
    };
    addEventListener(SIGNED_OUT, reload);
    addEventListener('hashchange', onLink);
    // Another tab may have signed out, or in as someone else.
    addEventListener('focus', reload);
  }, []);

  if (!value && !failure) return null;
  if (!value?.principal || linkFailure) {
    const onDone = (): void => {
      setLinkFailure(undefined);
      reload();
    };
    return (
      <SignInPage
        hasProvider={value?.oidc ?? false}
        failure={failure ?? linkFailure}
        current={value?.principal?.id}
        onDone={onDone}
      />
    );
  }
  const session = { ...value, principal: value.principal };
  return (
    <SessionContext.Provider value={session}>
      <Shell route={route} onSignedOut={reload}>
        {/* The key keeps what was typed for one request, or by one person, from reaching another. */}
        <Routed key={`${session.principal.id} ${route.page}/${route.id}`} {...route} />
      </Shell>
    </SessionContext.Provider>
  );
}
