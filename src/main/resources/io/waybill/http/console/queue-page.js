// One queue: what is stuck and why, and its jobs.

import { pause, resume } from './actions.js';
import { Problem, get } from './api.js';
import { throughput } from './chart.js';
import { h } from './dom.js';
import { causes, condition, loadCauses, modelSpend, obstacles, totals } from './panels.js';
import { STATES, card, empty, heading, jobTable, pill, queueLink, table, when } from './parts.js';
import { count, sentence } from './words.js';

export async function queuePage({ mayOperate, query }, name) {
  const state = query.get('state');
  const after = query.get('after');
  const list = new URLSearchParams({ order: 'newest', limit: 25, state: state ?? '', after: after ?? '' });
  const [overview, page] = await Promise.all([get('overview'), get(`queues/${name}/jobs?${list}`)]);
  const queue = overview.queues.find((each) => each.queue === name);
  if (!queue) throw new Problem(503, 'this queue is new, and has not been counted yet');
  const models = overview.models.filter((model) => model.queues.includes(name));
  const groups = await loadCauses([queue]);
  const partial = groups.some((group) => !group.complete);
  return {
    title: name,
    asOf: overview.asOf,
    body: [
      heading([['Queues', '#/']], name, condition(queue, models),
        mayOperate && (queue.pausedAt ? resume(name, queue.pauseReason) : pause(name))),
      obstacles([queue], models, mayOperate),
      totals([queue]),
      throughput([queue]),
      causes(groups, partial && 'The commonest among the latest 10,000 dead jobs', mayOperate),
      jobs(queue, state, after, page),
      workers(queue),
      modelSpend(models),
    ],
  };
}

function jobs({ queue, jobs: counts }, state, after, { items, next }) {
  const tab = (shown, label, number) =>
    h('a', { href: queueLink(queue, { state: shown }), 'aria-current': shown === state && 'page' },
      label, h('span', count(number)));
  const advice = state ? 'They appear here as soon as there are any.' : ['Submit some with ', h('code', `waybill submit ${queue}`), '.'];
  return card('Jobs',
    h('nav.tabs', { 'aria-label': 'State' },
      tab(null, 'All', Object.values(counts).reduce((all, some) => all + some)),
      STATES.map((each) => tab(each, sentence(each), counts[each]))),
    items.length > 0 ? jobTable(items, queue) : empty(`No ${after ? 'older ' : ''}${state ?? ''} jobs`, advice),
    (after || next) && h('footer.actions',
      after && h('a.button', { href: queueLink(queue, { state }) }, 'Latest'),
      next && h('a.button', { href: queueLink(queue, { state, after: next }), 'data-key': 'older' }, 'Older')));
}

const workers = (queue) =>
  queue.workers.length > 0 && card('Workers', null,
    table('workers', [
      ['Process', 'name', (worker) => h('span.id', worker.name)],
      ['Started', 'word', (worker) => when(worker.startedAt)],
      ['Condition', 'wide', (worker) => (worker.trouble ? [pill('bad', 'not consuming'), ' ', worker.trouble] : pill('good', 'alive'))],
    ], queue.workers, (worker) => worker.name + worker.startedAt));
