// One tenant: its jobs in all queues, what holds them up, and what it has spent.

import { get, queryOf } from './api.js';
import { h } from './dom.js';
import { notices } from './obstacles.js';
import { card, cost, dash, empty, figure, heading, queueLink, stateColumns, table, tile } from './parts.js';
import { amount, count } from './words.js';

function atOnce({ ordered, tenantConcurrency: cap, jobs }) {
  if (!ordered && cap == null) return h('span.zero', 'No cap');
  return `${count(jobs.running)} of ${ordered ? '1, in order' : count(cap)}`;
}

export async function tenantPage(view, name) {
  const detail = await get(`tenants/-${queryOf({ name })}`);
  const { tenant, queues, obstacles, days, spentToday, estimatedToday, dailyBudget } = detail;
  return {
    title: tenant,
    obstacles,
    body: [
      heading([['Queues', '#/']], ['Tenant ', h('span.id', tenant)]),
      notices(obstacles, view),
      h('dl.tiles', { 'data-key': 'totals' },
        tile('Waiting', count(detail.waiting), detail.parked > 0 && `And ${count(detail.parked)} parked`),
        tile('Running', count(detail.running)),
        tile('Spent today', days ? amount(spentToday) : dash(),
          days ? estimatedToday > 0 && `${amount(estimatedToday)} of it is estimated` : 'For a token of every queue'),
        tile('Daily budget', dailyBudget == null ? (days ? 'None' : dash()) : amount(dailyBudget),
          dailyBudget != null && `${amount(Math.max(0, dailyBudget - spentToday))} is left until midnight UTC`)),
      queues.length === 0
        ? h('section.card', empty('No jobs', 'No queue has a job of this tenant.'))
        : card('Jobs by queue', null,
          table('queues', [
            ['Queue', 'name', ({ queue }) => h('a', { href: queueLink(queue, { tenant }) }, h('b', queue))],
            ...stateColumns({ tenant }),
            ['At once', 'word', atOnce],
          ], queues, ({ queue }) => queue)),
      days?.lines.length > 0 && card('Spend by day', h('p', 'The last 30 UTC days; ', cost(days.total), ' in all'),
        table('days', [
          ['Day', 'name', ({ day }) => h('b', day)],
          ['Calls', 'number', ({ usage }) => figure(usage.calls)],
          ['Tokens in', 'number', ({ usage }) => figure(usage.inputTokens)],
          ['Tokens out', 'number', ({ usage }) => figure(usage.outputTokens)],
          ['Cost', 'number', ({ usage }) => cost(usage)],
        ], days.lines.toReversed(), ({ day }) => day)),
    ],
  };
}
