// The four figures at the top of a page of queues.

import { sum } from './chart.js';
import { h } from './dom.js';
import { figure, tile } from './parts.js';
import { count, duration, plural } from './words.js';

/** A tenant's token is told only its counts. */
export function totals(queues, { tenant }) {
  const jobs = (state) => sum(queues, (queue) => queue.jobs[state]);
  const lastHour = (outcome) => sum(queues, (queue) => sum(queue.lastHour, (minute) => minute[outcome]));
  const waits = queues.map((queue) => queue.oldestWaitingSeconds).filter((wait) => wait != null);
  const workers = new Set(queues.flatMap((queue) => queue.workers.map((worker) => worker.name)));
  const parked = jobs('parked') > 0 && `${count(jobs('parked'))} parked`;
  return h('dl.tiles', { 'data-key': 'totals' },
    tile('Waiting', count(jobs('pending') + jobs('queued')),
      !tenant && (waits.length ? `Oldest for ${duration(Math.max(...waits))}` : 'None is due')),
    tile('Running', count(jobs('running')),
      [!tenant && `On ${plural(workers.size, 'live worker')}`, parked].filter(Boolean).join('; ')),
    tenant ? tile('Done', count(jobs('done'))) : tile('Done in the last hour', count(lastHour('done')), `${count(jobs('done'))} in all`),
    tile('Dead', jobs('dead') ? figure(jobs('dead'), 'bad') : '0',
      !tenant && `${plural(lastHour('failed'), 'failed attempt')} in the last hour`));
}
