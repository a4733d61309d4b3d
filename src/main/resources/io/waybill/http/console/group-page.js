// One group: how far it has come, what it has cost, and what is left to do about it.

import { cancelGroup, downloadResults, replayGroup } from './actions.js';
import { get, queryOf } from './api.js';
import { causeList, loadCauses } from './causes.js';
import { h } from './dom.js';
import { jobList, loadJobs } from './job-list.js';
import { notices } from './obstacles.js';
import { PARTIAL, dash, facts, figure, heading, pill, queueLink, tile, total, unfinished, when } from './parts.js';
import { inWords, progressBar, timeLeft } from './progress.js';
import { amount, count, plural } from './words.js';

function standing({ finished, jobs: { dead, cancelled } }) {
  if (!finished) return pill('running', 'unfinished');
  return dead + cancelled === 0 ? pill('done') : pill('warn', `ended with ${inWords({ dead, cancelled })}`);
}

export async function groupPage(view, queue, name) {
  const scope = { queue, group: name };
  const [group, jobs, overview] = await Promise.all([
    get(`queues/${queue}/groups/-${queryOf({ name })}`),
    loadJobs(scope, view.query),
    get(`queues/${queue}/overview${queryOf({ group: name })}`),
  ]);
  const counts = group.jobs;
  // A group's dead jobs are sought among all its members.
  const dead = counts.dead > 0 && (await loadCauses(scope));
  const obstacles = group.finished ? [] : overview.obstacles;
  return {
    title: name,
    obstacles,
    body: [
      heading([['Queues', '#/'], [queue, queueLink(queue)]], name, standing(group),
        counts.done + counts.dead + counts.cancelled > 0 && downloadResults(scope),
        view.may.operate && [
          counts.dead + counts.cancelled > 0 && replayGroup(scope, counts),
          !group.finished && cancelGroup(scope, unfinished(counts)),
        ]),
      facts(
        ['Begun ', when(group.createdAt)],
        group.endedAt && ['Ended ', when(group.endedAt)],
        group.then && [group.armed ? 'Its end submits a job to ' : 'Its end has submitted a job to ', h('a', { href: queueLink(group.then) }, group.then)]),
      notices(obstacles, view),
      h('dl.tiles', { 'data-key': 'totals' },
        tile('Done', `${group.percentDone}%`, `${count(counts.done)} of ${plural(total(counts), 'job')}`),
        tile('Time left', timeLeft(group), !group.finished && (group.secondsLeft == null ? 'Not known until its jobs are finishing' : 'At its pace so far')),
        tile('Cost', group.cost == null ? dash() : amount(group.cost),
          [group.budget != null && `Of a budget of ${amount(group.budget)}`, group.costIsPartial && PARTIAL].filter(Boolean).join('. ')),
        tile('Dead', counts.dead ? figure(counts.dead, 'bad') : '0', counts.cancelled > 0 && `And ${count(counts.cancelled)} cancelled`)),
      h('section.card.standing', { 'data-key': 'progress' }, progressBar(counts), h('p', inWords(counts))),
      dead && causeList(dead.groups, !dead.complete && h('p', 'The commonest'), view),
      jobList(jobs, counts),
    ],
  };
}
