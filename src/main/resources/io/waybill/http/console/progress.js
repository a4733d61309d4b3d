// How far some jobs have come.

import { h } from './dom.js';
import { STATES, card, cost, dash, figure, groupLink, queueLink, table, total, when } from './parts.js';
import { count, duration } from './words.js';

const FILLED = ['done', 'dead', 'cancelled', 'running'];

export const inWords = (jobs) =>
  STATES.filter((state) => jobs[state] > 0).map((state) => `${count(jobs[state])} ${state}`).join(', ') || 'no jobs';

export function progressBar(jobs) {
  let x = 0;
  return h('svg.progress', { viewBox: '0 0 100 1', preserveAspectRatio: 'none', role: 'img', 'aria-label': inWords(jobs) },
    FILLED.map((state) => {
      const width = (100 * jobs[state]) / (total(jobs) || 1);
      x += width;
      return h(`rect.${state}`, { x: x - width, width, height: 1 });
    }));
}

export const timeLeft = ({ finished, secondsLeft }) => (finished || secondsLeft == null ? dash() : duration(secondsLeft));

/** Of one queue, or if that is null of several. */
export const groupList = ({ items }, queue, footer) =>
  items.length > 0 && card('Groups', null,
    table('groups', [
      ['Group', 'name', (group) => h('a', { href: groupLink(group.queue, group.name) }, h('b', group.name))],
      ...(queue ? [] : [['Queue', 'name', (group) => h('a', { href: queueLink(group.queue) }, group.queue)]]),
      ['Progress', 'wide', (group) => h('div.spend', h('span', `${group.percentDone}% of ${count(total(group.jobs))} done`), progressBar(group.jobs))],
      ['Dead', 'number', (group) => figure(group.jobs.dead, 'bad')],
      ['Time left', 'number', timeLeft],
      ['Cost', 'number', cost],
      ['Begun', 'word', (group) => when(group.createdAt)],
      ['Ended', 'word', (group) => (group.endedAt ? when(group.endedAt) : dash())],
    ], items, (group) => `${group.queue}/${group.name}`),
    footer);
