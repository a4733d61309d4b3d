// Every queue at a glance.

import { get } from './api.js';
import { batchList } from './batches.js';
import { causeList, loadCauses } from './causes.js';
import { sparkline, throughput } from './chart.js';
import { h } from './dom.js';
import { condition, notices } from './obstacles.js';
import { dash, empty, figure, heading, queueLink, stateColumns, table, when } from './parts.js';
import { groupList } from './progress.js';
import { modelSpend, tenantList } from './spend.js';
import { totals } from './totals.js';
import { duration } from './words.js';

const MOST = 5;

const WORK_COLUMNS = [
  ['Oldest wait', 'number', ({ oldestWaitingSeconds: wait }) => (wait == null ? dash() : duration(wait))],
  ['Workers', 'number', (queue) => figure(queue.workers.length)],
  ['Last hour', 'trend', (queue) => sparkline(queue.lastHour)],
];

export async function queuesPage(view) {
  const [overview, groups, tenants] = await Promise.all([get('overview'), get(`groups?limit=${MOST}`), get('tenants')]);
  const { queues, models, obstacles, asOf } = overview;
  if (queues.length === 0) {
    const advice = ['A queue appears here when ', h('code', 'waybill run'), ' first runs a route from it.'];
    return { title: 'Queues', body: [heading([], 'Queues'), h('section.card', empty('No queues yet', advice))] };
  }
  const deadliest = queues.filter(({ jobs }) => jobs.dead > 0).toSorted((one, other) => other.jobs.dead - one.jobs.dead);
  const causes = (await Promise.all(deadliest.slice(0, MOST).map(({ queue }) => loadCauses({ queue }))))
    .flatMap((found) => found.groups)
    .sort((one, other) => other.jobs - one.jobs);
  const name = (queue) => [
    h('a', { href: queueLink(queue.queue) }, h('b', queue.queue)),
    condition(queue, overview, view),
    queue.schedule && h('p.tick', 'Next tick ', when(queue.schedule.nextTick)),
  ];
  return {
    title: 'Queues',
    asOf,
    obstacles,
    body: [
      heading([], 'Queues'),
      notices(obstacles, view),
      totals(queues, view),
      !view.tenant && throughput(queues),
      h('section.card', { 'data-key': 'queues', 'aria-label': 'Jobs by queue and state' },
        table('queues', [['Queue', 'name', name], ...stateColumns({}, { tabindex: -1 }), ...(view.tenant ? [] : WORK_COLUMNS)],
          queues, (queue) => queue.queue)),
      causeList(causes.slice(0, MOST), causes.length > MOST && h('p', 'The commonest; each queue has the rest'), view),
      batchList(overview.batches, null),
      groupList(groups, null, groups.next && h('footer', 'The latest; each queue has the rest')),
      tenantList(tenants, null),
      modelSpend(models),
    ],
  };
}
