// What several pages are made of.

import { queryOf } from './api.js';
import { h } from './dom.js';
import { ago, amount, count, sentence } from './words.js';

export const STATES = ['pending', 'queued', 'running', 'parked', 'done', 'dead', 'cancelled'];

export const queueLink = (queue, query = {}) => `#/queues/${queue}${queryOf(query)}`;

export const groupLink = (queue, name, query = {}) => `#/queues/${queue}/groups/${encodeURIComponent(name)}${queryOf(query)}`;

/** A scope is a `queue`, and perhaps a `group` in it, a `tenant`, or the `parent` of some of its jobs. */
export const scopeLink = ({ queue, group, tenant, parent }, query) =>
  (group == null ? queueLink(queue, { tenant, parent, ...query }) : groupLink(queue, group, query));

export const jobLink = (queue, id) => `#/queues/${queue}/jobs/${encodeURIComponent(id)}`;

export const tenantLink = (tenant) => `#/tenants/${encodeURIComponent(tenant)}`;

/** `tone` is a job's state, or good, warn or bad. */
export const pill = (tone, text = tone) => h(`span.pill.${tone}`, sentence(text));

export const when = (time) => h('time', { datetime: time, title: new Date(time).toString() }, ago(time));

export const figure = (number, tone) =>
  h(`span.${number === 0 ? 'zero' : (tone ?? 'some')}`, count(number));

export const total = (jobs) => Object.values(jobs).reduce((all, some) => all + some);

export const unfinished = (jobs) => jobs.pending + jobs.queued + jobs.running + jobs.parked;

export const dash = () => h('span.zero', '–');

export const PARTIAL = 'Leaves out calls whose cost is not known';

export const cost = (of) =>
  (of.cost == null ? dash() : [amount(of.cost), of.costIsPartial && h('span.zero', { title: PARTIAL }, ' + unknown')]);

const MOST_SHOWN = 50_000;

/** Text that may be long, with a way to have all of it. */
export const longText = (label, text) => [
  h('pre', { tabindex: 0, role: 'region', 'aria-label': label }, text.slice(0, MOST_SHOWN)),
  text.length > MOST_SHOWN && h('footer', `The first ${count(MOST_SHOWN)} of ${count(text.length)} characters`, downloadText(label, text, 'Download all')),
];

export const downloadText = (name, text, label = 'Download') =>
  h('button.quiet', { type: 'button', onclick: () => save(`${name.split(',')[0].toLowerCase()}.txt`, new Blob([text], { type: 'application/octet-stream' })) }, label);

/** A value from `parseExactly` for reading: a string is its own text. */
export const readable = (value) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

/** A line of short statements under a heading. Those that are false are left out. */
export const facts = (...each) => h('p.facts', { 'data-key': 'facts' }, each.filter(Boolean).map((fact) => h('span', fact)));

/** Parts in one line, with dots between them. Those that are false are left out. */
export const dotted = (...parts) => parts.filter(Boolean).map((part, index) => [index > 0 && ' · ', part]);

/** Hands the browser a file to save. */
export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const card = (title, aside, ...body) =>
  h('section.card', { 'data-key': title }, h('header', h('h2', title), aside), body);

export const empty = (title, ...advice) => h('div.empty', h('h2', title), h('p', advice));

export const noticeWith = (action, tone, title, ...detail) =>
  h(`div.notice.${tone}`, h('strong', title), h('span', detail), action);

export const notice = (...parts) => noticeWith(null, ...parts);

export const heading = (crumbs, title, badge, ...actions) =>
  h('div.heading', { 'data-key': 'heading' },
    crumbs.length > 0 &&
      h('nav', { 'aria-label': 'Breadcrumb' }, crumbs.map(([text, href]) => h('a', { href }, text))),
    h('div', h('h1', title), badge, h('div.actions', actions)));

export const tile = (label, value, note) =>
  h('div.tile', h('dt', label), h('dd', value), h('dd.note', note));

/**
 * `columns` are `[label, class, row => cell]`. On a phone each row becomes a card, and its cells
 * show their labels.
 */
export const table = (kind, columns, rows, key) =>
  h(`table.${kind}`,
    h('thead', h('tr', columns.map(([label, style]) => h(`th.${style}`, { scope: 'col' }, label)))),
    h('tbody', rows.map((row) =>
      h('tr', { 'data-key': key(row) },
        columns.map(([label, style, cell]) => h(`td.${style}`, { 'data-label': label }, cell(row)))))));

/** A column for each state, for rows with a `queue` and its `jobs`. Each count links to those jobs. */
export const stateColumns = (query, attributes) =>
  STATES.map((state) => [sentence(state), 'number', ({ queue, jobs }) =>
    h('a', { href: queueLink(queue, { ...query, state }), ...attributes }, figure(jobs[state], state === 'dead' ? 'bad' : null))]);

/** Jobs of one queue, or with a `queue` each. */
export const jobTable = (jobs, queue) =>
  table('jobs', [
    ['Id', 'name', (job) => h('a.id', { href: jobLink(queue ?? job.queue, job.id) }, job.id)],
    ...(queue ? [] : [['Queue', 'word', (job) => h('a', { href: queueLink(job.queue) }, job.queue)]]),
    ['State', 'word', (job) => pill(job.state)],
    ['Attempts', 'number', (job) => figure(job.attemptsBegun)],
    ['Submitted', 'word', (job) => when(job.createdAt)],
    ['Latest error', 'wide', (job) => job.error && h('span.clipped', job.error.slice(0, 300))],
  ], jobs, (job) => job.seq);
