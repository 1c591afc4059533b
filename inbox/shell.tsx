import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { hasRole } from '../core/actor.ts';
import { useAct } from './act.ts';
import { Button } from './parts/button.tsx';
import { Icon, type IconName } from './parts/icon.tsx';
import { Failure } from './parts/notice.tsx';
import { forgetPlaces, markPlace } from './place.ts';
import { pageLink, type Route } from './route.ts';
import { signOut, useSession } from './session.ts';

const MENU: [page: string, label: string, icon: IconName][][] = [
  [
    ['', 'Inbox', 'inbox'],
    ['tasks', 'Tasks', 'list'],
    ['history', 'History', 'clock'],
  ],
  [
    ['grants', 'Grants', 'key'],
    ['limits', 'Limits', 'gauge'],
    ['breakers', 'Breakers', 'bolt'],
    ['agents', 'Agents', 'agent'],
    ['gate-health', 'Gate health', 'chart'],
  ],
];

interface Props {
  route: Route;
  onSignedOut: () => void;
  children: ComponentChildren;
}

export function Shell({ route, onSignedOut, children }: Props): VNode {
  const { principal } = useSession();
  const [isOpen, setOpen] = useState(false);
  const act = useAct(onSignedOut);
  const main = useRef<HTMLElement>(null);
  const seesGates = hasRole(principal, 'approver', 'operator', 'auditor');
  const current = route.page === 'requests' ? '' : route.page;

  useLayoutEffect(() => {
    if (!route.id) markPlace(pageLink(current, route.query));
  }, [route]);
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [route.page, route.id]);

  return (
    <div class="shell">
      <header class="bar" data-open={isOpen}>
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width="26" height="26" />
          Belayer
        </a>
        <button type="button" class="button menu" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          Menu
        </button>
        <nav aria-label="Pages">
          {MENU.map((group) => (
            <ul>
              {group
                .filter(([page]) => page !== 'gate-health' || seesGates)
                .map(([page, label, icon]) => (
                  <li>
                    <a href={`#/${page}`} aria-current={page === current && 'page'} onClick={() => setOpen(false)}>
                      <Icon name={icon} />
                      {label}
                    </a>
                  </li>
                ))}
            </ul>
          ))}
        </nav>
        <div class="account">
          <p>
            <strong>{principal.id}</strong>
            <small>{principal.roles.join(', ') || 'Your own tasks, and those put to you'}</small>
          </p>
          <Button onPress={() => act.run(() => signOut().then(forgetPlaces))}>Sign out</Button>
          <Failure refusal={act.failure} />
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
    </div>
  );
}
