// The panels that the page of all queues and the page of one queue share.

import { cancelCause, replayCause, resumeModel } from './actions.js';
import { get } from './api.js';
import { sum } from './chart.js';
import { h } from './dom.js';
import { card, figure, jobLink, notice, noticeWith, pill, queueLink, table, tile, when } from './parts.js';
import { amount, count, duration, isService, plural, sentence } from './words.js';

const PAUSES = {
  'rate limit': 'rate limited',
  quota: 'out of quota',
  key: 'key refused',
  refused: 'every call refused',
  down: 'unreachable',
  budget: 'budget spent',
  unset: 'not set up',
};

/** Only a change of the settings, or a new day, ends these. */
const BY_SETTINGS = ['budget', 'unset'];

const kindOf = (name) => (isService(name) ? 'service' : 'model');

export function condition(queue, models) {
  if (queue.pausedAt) return pill('warn', 'paused');
  if (queue.workers.length === 0) return pill(queue.oldestWaitingSeconds == null ? 'cancelled' : 'bad', 'no worker');
  if (queue.workers.every((worker) => worker.trouble)) return pill('bad', 'not consuming');
  const paused = models.find((model) => model.hold && model.queues.includes(queue.queue));
  if (paused) return pill('warn', `${kindOf(paused.name)} paused`);
  return queue.jobs.running + queue.jobs.queued > 0 ? pill('running', 'working') : pill('good', 'ready');
}

/** Each reason why jobs are not moving. */
export function obstacles(queues, models, mayOperate) {
  const ofQueue = (queue) => {
    const name = h('a', { href: queueLink(queue.queue) }, queue.queue);
    const stranded = !queue.pausedAt && queue.workers.length === 0 && queue.oldestWaitingSeconds != null;
    return [
      queue.pausedAt && notice('warn', [name, ' is paused'], queue.pauseReason, ' · ', when(queue.pausedAt)),
      stranded && notice('bad', [name, ' has no live worker'], 'Jobs are waiting. Start one with ', h('code', 'waybill run'), '.'),
      queue.workers.filter((worker) => worker.trouble).map((worker) =>
        notice('bad', [name, ` is not consumed by ${worker.name}`], worker.trouble)),
    ];
  };
  const ofModel = ({ name, hold }) =>
    hold && noticeWith(mayOperate && !BY_SETTINGS.includes(hold.kind) && resumeModel(name, hold.reason), 'warn',
      `${sentence(kindOf(name))} ${name}${hold.model && ` (${hold.model})`} is paused: ${PAUSES[hold.kind]}`,
      hold.reason, ' · began ', when(hold.since));
  return h('div.notices', { 'data-key': 'obstacles' }, queues.map(ofQueue), models.map(ofModel));
}

export function totals(queues) {
  const jobs = (state) => sum(queues, (queue) => queue.jobs[state]);
  const lastHour = (outcome) => sum(queues, (queue) => sum(queue.lastHour, (minute) => minute[outcome]));
  const waits = queues.map((queue) => queue.oldestWaitingSeconds).filter((wait) => wait != null);
  const workers = new Set(queues.flatMap((queue) => queue.workers.map((worker) => worker.name)));
  return h('dl.tiles', { 'data-key': 'totals' },
    tile('Waiting', count(jobs('pending') + jobs('queued')),
      waits.length ? `Oldest for ${duration(Math.max(...waits))}` : 'None is due'),
    tile('Running', count(jobs('running')),
      `On ${plural(workers.size, 'live worker')}${jobs('parked') ? `; ${count(jobs('parked'))} parked` : ''}`),
    tile('Done in the last hour', count(lastHour('done')), `${count(jobs('done'))} in all`),
    tile('Dead', jobs('dead') ? figure(jobs('dead'), 'bad') : '0', `${plural(lastHour('failed'), 'failed attempt')} in the last hour`));
}

/** The groups of dead jobs in these queues, largest first. */
export async function loadCauses(queues) {
  const groups = await Promise.all(queues.filter((queue) => queue.jobs.dead > 0).map(async ({ queue }) => {
    const { groups: found, complete } = await get(`queues/${queue}/causes`);
    return found.map((group) => ({
      ...group, queue, complete, size: `${complete ? '' : 'at least '}${plural(group.jobs, 'job')}`,
    }));
  }));
  return groups.flat().sort((one, other) => other.jobs - one.jobs);
}

export const causes = (groups, note, mayOperate) =>
  groups.length > 0 && card('Dead jobs by cause', h('p', note),
    h('ul.causes', groups.map((group) =>
      h('li', { 'data-key': `${group.queue} ${group.cause}` },
        h('span.size', count(group.jobs), !group.complete && '+'),
        h('div.cause',
          h('code.clipped', { title: group.exampleError }, group.jobs === 1 ? group.exampleError : group.cause),
          h('p',
            h('a', { href: queueLink(group.queue, { state: 'dead' }) }, group.queue),
            ' · latest ', h('a.id', { href: jobLink(group.queue, group.exampleId) }, group.exampleId),
            ', ', when(group.lastAt))),
        mayOperate && h('div.actions', replayCause(group), cancelCause(group))))));

/** A model with no prices adds nothing up, which is not to say that it is free. */
const unpriced = () => h('span.zero', '–');

function spend({ name, spentToday, dailyBudget, cost }) {
  if (dailyBudget == null && cost + spentToday === 0) return unpriced();
  if (dailyBudget == null) return h('div.spend', h('span', amount(spentToday), h('span.zero', ' · no budget')));
  const tone = spentToday >= dailyBudget ? 'bad' : spentToday >= 0.8 * dailyBudget ? 'warn' : 'running';
  return h('div.spend',
    h('span', amount(spentToday), h('span.zero', ` of ${amount(dailyBudget)}`)),
    h(`progress.${tone}`, { max: dailyBudget, value: spentToday, 'aria-label': `Budget of ${name} spent` }));
}

export function modelSpend(called) {
  const models = called.filter((model) => !isService(model.name));
  return models.length > 0 && card('Models', h('p', 'Days are UTC; amounts are in the unit of your prices'),
    table('models', [
      ['Model', 'name', (model) => [h('b', model.name), model.hold && pill('warn', PAUSES[model.hold.kind])]],
      ['Spent today', 'wide', spend],
      ['Tokens in', 'number', (model) => figure(model.inputTokens)],
      ['Tokens out', 'number', (model) => figure(model.outputTokens)],
      ['Cost in all', 'number', (model) => (model.cost > 0 ? amount(model.cost) : unpriced())],
    ], models, (model) => model.name));
}
