// One queue, or one tenant's or one parent's part of it: what is stuck and why, and its jobs.

import { downloadResults, pause, resume } from './actions.js';
import { Problem, get, jobPath, queryOf } from './api.js';
import { batchList } from './batches.js';
import { causes, loadCauses } from './causes.js';
import { throughput } from './chart.js';
import { h } from './dom.js';
import { jobList, loadJobs } from './job-list.js';
import { condition, notices } from './obstacles.js';
import { card, facts, heading, jobLink, pill, queueLink, table, tenantLink, when } from './parts.js';
import { groupList } from './progress.js';
import { modelSpend, tenantList } from './spend.js';
import { totals } from './totals.js';
import { plural } from './words.js';

export async function queuePage(view, name) {
  const tenant = view.query.get('tenant');
  const parent = view.query.get('parent');
  if (tenant != null) return tenantsPart(view, { queue: name, tenant });
  if (parent != null) return childrenPage(view, { queue: name, parent });
  const scope = { queue: name };
  const olderGroups = view.query.get('groups');
  const [overview, jobs, dead, groups, tenants] = await Promise.all([
    get(`queues/${name}/overview`),
    loadJobs(scope, view.query),
    loadCauses(scope),
    get(`queues/${name}/groups${queryOf({ limit: 10, after: olderGroups })}`),
    get(`queues/${name}/tenants`),
  ]);
  const [queue] = overview.queues;
  if (!queue) throw new Problem(503, 'this queue is new, and has not been counted yet');
  return {
    title: name,
    asOf: overview.asOf,
    obstacles: overview.obstacles,
    body: [
      heading([['Queues', '#/']], name, condition(queue, overview, view),
        queue.jobs.done + queue.jobs.dead > 0 && downloadResults(scope),
        view.may.operate && !view.tenant && (queue.pausedAt ? resume(queue) : pause(name))),
      queue.schedule && schedule(name, queue.schedule),
      notices(overview.obstacles, view),
      totals([queue], view),
      !view.tenant && throughput([queue]),
      causes(dead, view),
      batchList(overview.batches, name),
      groupList(groups, name, (olderGroups || groups.next) && h('footer.actions',
        olderGroups && h('a.button', { href: queueLink(name) }, 'Latest'),
        groups.next && h('a.button', { href: queueLink(name, { groups: groups.next }) }, 'Older'))),
      tenantList(tenants, name),
      jobList(jobs, queue.jobs),
      workers(queue),
      modelSpend(overview.models, 'This queue’s part. '),
    ],
  };
}

/** With no buttons that change jobs, since they would act on every tenant's. */
async function tenantsPart(view, scope) {
  const [jobs, dead] = await Promise.all([loadJobs(scope, view.query), loadCauses(scope)]);
  return {
    title: scope.tenant,
    body: [
      heading([['Queues', '#/'], [scope.queue, queueLink(scope.queue)]], ['Tenant ', h('a.id', { href: tenantLink(scope.tenant) }, scope.tenant)], null, downloadResults(scope)),
      causes(dead, { may: {} }),
      jobList(jobs, null),
    ],
  };
}

async function childrenPage(view, scope) {
  const [, queue, id] = /^(\w[\w.:-]*)\/(.+)$/s.exec(scope.parent) ?? [];
  if (!id) throw new Problem(404, 'the console has no such page');
  const [jobs, { children }] = await Promise.all([loadJobs(scope, view.query), get(`${jobPath(queue, id)}&brief=true`)]);
  return {
    title: `Children of ${id}`,
    body: [
      heading([['Queues', '#/'], [scope.queue, queueLink(scope.queue)]], ['Children of ', h('a.id', { href: jobLink(queue, id) }, id)]),
      jobList(jobs, children?.queue === scope.queue ? children.jobs : null),
    ],
  };
}

const schedule = (queue, { cron, zone, nextTick, skipped, lastSkipped, lastRun }) =>
  facts(
    lastRun && [h('a', { href: jobLink(queue, lastRun.id) }, 'Last run'), ' ', when(lastRun.createdAt), ' ', pill(lastRun.state)],
    ['Next tick ', when(nextTick)],
    ['By ', h('code', cron), ` in ${zone}`],
    lastSkipped && [`${plural(skipped, 'tick')} skipped, the last `, when(lastSkipped)]);

const workers = (queue) =>
  queue.workers.length > 0 && card('Workers', null,
    table('workers', [
      ['Process', 'name', (worker) => h('span.id', worker.name)],
      ['Started', 'word', (worker) => when(worker.startedAt)],
      ['Condition', 'wide', (worker) => (worker.trouble ? [pill('bad', 'not consuming'), ' ', worker.trouble] : pill('good', 'alive'))],
    ], queue.workers, (worker) => worker.name + worker.startedAt));
