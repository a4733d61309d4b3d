// Shows the page that the URL names, and keeps it up to date.

import { Problem, get, send, session } from './api.js';
import { h, update } from './dom.js';
import { jobPage } from './job-page.js';
import { empty, notice } from './parts.js';
import { queuePage } from './queue-page.js';
import { queuesPage } from './queues-page.js';
import { searchPage } from './search-page.js';
import { followLink, signInPage, signOut } from './sign-in.js';
import { duration, sentence } from './words.js';

const PAGES = [
  [/^\/?$/, queuesPage],
  [/^\/queues\/(\w[\w.:-]*)$/, queuePage],
  [/^\/queues\/(\w[\w.:-]*)\/jobs\/(.+)$/, jobPage],
  [/^\/search$/, searchPage],
];
const REST_MILLIS = 2000;

const main = document.querySelector('main');
const search = document.getElementById('search');
let timer;
let turn = 0;
/** The fragment whose page is on the screen. */
let shown = null;
/** The session's token, and what it may do. */
let user = null;

async function load(fragment) {
  if (!session.token) return signInPage();
  if (user?.token !== session.token) user = { token: session.token, ...(await get('session')) };
  const [path, query] = fragment.slice(1).split(/\?(.*)/);
  const [pattern, page] = PAGES.find(([each]) => each.test(path)) ?? [];
  if (!page) throw new Problem(404, 'the console has no such page');
  const view = { mayOperate: user.rights.includes('operate'), query: new URLSearchParams(query) };
  return page(view, ...pattern.exec(path).slice(1).map(decodeURIComponent));
}

const isPassing = (problem) => problem.status === 0 || problem.status >= 500;

const explain = (problem) => sentence(problem.message).replace(/\.?$/, '. ');

function problemPage(problem) {
  const title = isPassing(problem)
    ? 'Waybill cannot answer'
    : ({ 403: 'Not allowed', 404: 'Not found' }[problem.status] ?? 'This page cannot be shown');
  const next = isPassing(problem) ? 'Trying again by itself.' : h('a', { href: '#/' }, 'See all queues');
  return { title, body: h('section.card', empty(title, explain(problem), next)), problem };
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++turn;
  const began = performance.now();
  const link = /^#\/sign-in\/(\w+)$/.exec(location.hash);
  if (link) {
    history.replaceState(null, '', '#/');
    await followLink(link[1]);
  }
  const fragment = location.hash;
  const token = session.token;
  const page = await load(fragment).catch((problem) => {
    if (problem.status !== 401) return problemPage(problem);
    if (session.token === token) signOut('your session has ended');
    return signInPage();
  });
  if (mine !== turn) return;
  show(fragment, page);
  // A page that is slow to come is asked for less often, and one that no one sees not at all.
  const rest = Math.min(15_000, Math.max(REST_MILLIS, 5 * (performance.now() - began)));
  if (session.token) timer = setTimeout(() => document.hidden || refresh(), rest);
}

function show(fragment, { title, body, asOf, problem }) {
  const keepOld = problem && isPassing(problem) && shown === fragment;
  update(document.getElementById('trouble'),
    keepOld && notice('bad', 'What you see is out of date', explain(problem), 'Trying again by itself.'));
  search.hidden = !session.token;
  update(document.getElementById('account'), session.token && account(problem, asOf));
  if (keepOld) return;
  document.title = `${title} · Waybill`;
  update(main, body);
  shown = problem || !session.token ? null : fragment;
}

function account(problem, asOf) {
  const age = asOf ? (Date.now() - Date.parse(asOf)) / 1000 : 0;
  async function leave() {
    await send('DELETE', 'session').catch(() => {});
    signOut(null);
    refresh();
  }
  return [
    problem && isPassing(problem)
      ? h('span.pill.bad', 'Offline')
      : h('span.pill.good', age > 10 ? `Counted ${duration(age)} ago` : 'Live'),
    h('span.user', user?.name.replace(/^console:/, '')),
    h('button.quiet', { type: 'button', onclick: leave }, 'Sign out'),
  ];
}

addEventListener('hashchange', async ({ oldURL, newURL }) => {
  document.querySelector('dialog').close();
  await refresh();
  if (oldURL.split('?')[0] !== newURL.split('?')[0]) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
});
addEventListener('changed', refresh);
addEventListener('storage', refresh);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
addEventListener('keydown', (event) => {
  if (event.key === '/' && !event.target.matches('input') && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.elements.id.focus();
    search.elements.id.select();
  }
});
search.onsubmit = (event) => {
  event.preventDefault();
  const id = search.elements.id.value.trim();
  if (id) location.hash = `#/search?id=${encodeURIComponent(id)}`;
};
refresh();
