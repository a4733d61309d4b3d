// The way in: a link from `waybill console`, or an API token.

import { send, session } from './api.js';
import { h } from './dom.js';
import { notice } from './parts.js';
import { sentence } from './words.js';

/** Why the last try failed, or the last session ended. */
let refusal = null;

export function signOut(why) {
  refusal = why;
  session.end();
}

/** The browser forgets the session in any case, since its user may walk away now. */
export async function leave({ kind, name }) {
  const failure = await send('DELETE', 'session').then(() => null, (problem) => problem);
  const lasts = failure && failure.status !== 401 && kind === 'session';
  signOut(lasts
    ? `this browser has forgotten your session, but it could not be ended: ${failure.message}. To end it, run: waybill token revoke ${name}`
    : null);
}

export async function followLink(secret) {
  try {
    session.begin(JSON.parse(await send('POST', 'session', { token: secret })).token);
  } catch (problem) {
    // Whoever opens a used link again is probably still signed in, and stays so.
    refusal = problem.message;
  }
}

async function useToken(event) {
  event.preventDefault();
  const token = event.target.elements.token.value.trim();
  try {
    await send('GET', 'session', { token: encodeURIComponent(token) });
    session.begin(token);
  } catch (problem) {
    refusal = problem.message;
  }
  dispatchEvent(new Event('changed'));
}

export const signInPage = () => ({
  title: 'Sign in',
  body: h('section.card.sign-in', { 'data-key': 'sign-in' },
    h('h1', 'Sign in to Waybill'),
    h('div.notices', { role: 'alert' }, refusal && notice('warn', sentence(refusal))),
    h('p', 'Run this where Waybill has its settings, and open the link that it prints.'),
    h('pre', 'waybill console'),
    h('form', { onsubmit: useToken },
      h('label', 'Or use an API token', h('input', { name: 'token', type: 'password', required: true, autocomplete: 'off', placeholder: 'wb_…' })),
      h('button.primary', 'Sign in'))),
});
