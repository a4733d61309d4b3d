// Every queue at a glance.

import { get } from './api.js';
import { sparkline, throughput } from './chart.js';
import { h } from './dom.js';
import { causes, condition, loadCauses, modelSpend, obstacles, totals } from './panels.js';
import { STATES, empty, figure, heading, queueLink, table } from './parts.js';
import { duration, sentence } from './words.js';

const MOST_CAUSES = 5;

const stateColumn = (state) => [
  sentence(state),
  'number',
  ({ queue, jobs }) =>
    h('a', { href: queueLink(queue, { state }), tabindex: -1 }, figure(jobs[state], state === 'dead' ? 'bad' : null)),
];

export async function queuesPage({ mayOperate }) {
  const { queues, models, asOf } = await get('overview');
  if (queues.length === 0) {
    const advice = ['A queue appears here when ', h('code', 'waybill run'), ' first runs a route from it.'];
    return { title: 'Queues', body: [heading([], 'Queues'), h('section.card', empty('No queues yet', advice))] };
  }
  const deadliest = queues.toSorted((one, other) => other.jobs.dead - one.jobs.dead).slice(0, MOST_CAUSES);
  const groups = await loadCauses(deadliest);
  return {
    title: 'Queues',
    asOf,
    body: [
      heading([], 'Queues'),
      obstacles(queues, models, mayOperate),
      totals(queues),
      throughput(queues),
      h('section.card', { 'data-key': 'queues', 'aria-label': 'Jobs by queue and state' },
        table('queues', [
          ['Queue', 'name', (queue) => [h('a', { href: queueLink(queue.queue) }, h('b', queue.queue)), condition(queue, models)]],
          ...STATES.map(stateColumn),
          ['Oldest wait', 'number', ({ oldestWaitingSeconds: wait }) => (wait == null ? h('span.zero', '–') : duration(wait))],
          ['Workers', 'number', (queue) => figure(queue.workers.length)],
          ['Last hour', 'trend', (queue) => sparkline(queue.lastHour)],
        ], queues, (queue) => queue.queue)),
      causes(groups.slice(0, MOST_CAUSES), groups.length > MOST_CAUSES && 'The commonest; each queue has the rest', mayOperate),
      modelSpend(models),
    ],
  };
}
