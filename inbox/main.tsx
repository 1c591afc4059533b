import './setup.ts';
import { render } from 'preact';
import { App } from './app.tsx';
import { wantedPage } from './session.ts';
import { FailedSignInPage } from './sign-in.tsx';

// Asking for the page is what makes the tab remember it.
wantedPage();
addEventListener('hashchange', wantedPage);

const hasFailed = new URLSearchParams(location.search).get('sign-in') === 'failed';
render(hasFailed ? <FailedSignInPage /> : <App />, document.body);
