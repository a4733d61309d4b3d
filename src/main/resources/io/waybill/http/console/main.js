// Shows the page that the URL names, and keeps it up to date.

import { Problem, get, session } from './api.js';
import { h, update } from './dom.js';
import { groupPage } from './group-page.js';
import { jobPage } from './job-page.js';
import { empty, notice } from './parts.js';
import { queuePage } from './queue-page.js';
import { queuesPage } from './queues-page.js';
import { searchPage } from './search-page.js';
import { followLink, leave, signInPage, signOut } from './sign-in.js';
import { signalsPage } from './signals-page.js';
import { tenantPage } from './tenant-page.js';
import { duration, sentence } from './words.js';

const PAGES = [
  [/^\/?$/, queuesPage],
  [/^\/queues\/(\w[\w.:-]*)$/, queuePage],
  [/^\/queues\/(\w[\w.:-]*)\/jobs\/(.+)$/, jobPage],
  [/^\/queues\/(\w[\w.:-]*)\/groups\/(.+)$/, groupPage],
  [/^\/signals$/, signalsPage],
  [/^\/tenants\/(.+)$/, tenantPage],
  [/^\/search$/, searchPage],
];
const REST_MILLIS = 2000;

const main = document.querySelector('main');
const search = document.getElementById('search');
const dialog = document.querySelector('dialog');
let timer;
let turn = 0;
/** The fragment whose page is on the screen. */
let shown = null;
/** The token that it was shown to. */
let shownTo = null;
/** The session's token, and what it may do. */
let user = null;

async function load(fragment) {
  if (!session.token) return signInPage();
  if (user?.token !== session.token) user = { token: session.token, ...(await get('session')) };
  const [path, query] = fragment.slice(1).split(/\?(.*)/);
  const [pattern, page] = PAGES.find(([each]) => each.test(path)) ?? [];
  if (!page) throw new Problem(404, 'the console has no such page');
  const may = Object.fromEntries(user.rights.map((right) => [right, true]));
  const view = { may, tenant: user.tenant, query: new URLSearchParams(query) };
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

function show(fragment, { title, body, asOf, obstacles, problem }) {
  // It would act, or show a job's text, after its user has gone.
  if (dialog.open && session.token !== shownTo) dialog.close();
  shownTo = session.token;
  const keepOld = problem && isPassing(problem) && shown === fragment;
  update(document.getElementById('trouble'),
    keepOld && notice('bad', 'What you see is out of date', explain(problem), 'Trying again by itself.'));
  search.hidden = document.getElementById('sections').hidden = !session.token;
  update(document.getElementById('account'), session.token && account(problem, asOf, obstacles));
  if (keepOld) return;
  document.title = `${title} · Waybill`;
  update(main, body);
  shown = problem || !session.token ? null : fragment;
}

function account(problem, asOf, obstacles = []) {
  const age = asOf ? (Date.now() - Date.parse(asOf)) / 1000 : 0;
  const standing = () => {
    if (problem && isPassing(problem)) return h('span.pill.bad', 'Offline');
    if (obstacles.some(({ by }) => by === 'broker')) return h('span.pill.bad', 'No broker');
    if (obstacles.some(({ by }) => by === 'alarm')) return h('span.pill.bad', 'Broker blocked');
    return h('span.pill.good', age > 10 ? `Counted ${duration(age)} ago` : 'Live');
  };
  return [
    standing(),
    h('span.user', user?.name.replace(/^console:/, '')),
    h('button.quiet', { type: 'button', onclick: () => leave(user ?? { kind: 'session', name: 'console:USER' }).then(refresh) }, 'Sign out'),
  ];
}

/** A new page starts at its top, and another part of a list at the top of that list. */
function scrollFor(before, after) {
  const [[oldPath, oldQuery], [path, query]] = [before, after].map((url) => url.split(/\?(.*)/));
  const changed = (name) => new URLSearchParams(oldQuery).get(name) !== new URLSearchParams(query).get(name);
  const list = ['after', 'cause'].some(changed) ? 'Jobs' : changed('groups') && 'Groups';
  const newPage = oldPath !== path || changed('tenant') || changed('parent') || changed('id');
  if (newPage) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  if (list && (query || !newPage)) main.querySelector(`[data-key=${list}]`)?.scrollIntoView();
}

addEventListener('hashchange', async ({ oldURL, newURL }) => {
  dialog.close();
  await refresh();
  scrollFor(oldURL, newURL);
});
dialog.onclose = () => dialog.open || dialog.replaceChildren();
addEventListener('changed', refresh);
addEventListener('storage', refresh);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
addEventListener('keydown', (event) => {
  if (event.key === '/' && !event.target.matches('input, textarea') && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.elements.id.focus();
    search.elements.id.select();
  }
});
search.onsubmit = (event) => {
  event.preventDefault();
  const id = search.elements.id.value;
  if (id) location.hash = `#/search?id=${encodeURIComponent(id)}`;
};
refresh();
