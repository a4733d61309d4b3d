// Attempts by the minute, as stacked bars.

import { h } from './dom.js';
import { card } from './parts.js';
import { clock, count } from './words.js';

export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

const tallest = (minutes) => Math.max(0, ...minutes.map(({ done, failed }) => done + failed));

/** The first even, round number that is at least `most`, so that the middle line is whole too. */
function roundUp(most) {
  const step = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [1, 2, 3, 4, 6, 8, 10].map((times) => times * step).find((top) => top >= most && top % 2 === 0);
}

function bars(minutes, top) {
  const height = (attempts) => (attempts === 0 ? 0 : Math.max(2, (100 * attempts) / top));
  const label = `${count(sum(minutes, (m) => m.done))} done and ${count(sum(minutes, (m) => m.failed))} failed attempts in the last hour`;
  return h('svg.bars', { viewBox: '0 0 600 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': label },
    minutes.map(({ at, done, failed }, index) => {
      const bar = (style, y, tall) => h(`rect.${style}`, { x: index * 10 + 1.25, y, width: 7.5, height: tall });
      return h('g',
        h('title', `${clock(at)}: ${count(done)} done, ${count(failed)} failed`),
        bar('slot', 0, 100),
        bar('done', 100 - height(done), height(done)),
        bar('failed', 100 - height(done) - height(failed), height(failed)));
    }));
}

export const sparkline = (minutes) => h('div.spark', bars(minutes, tallest(minutes)));

/** The card for some queues together. */
export function throughput(queues) {
  const minutes = queues[0].lastHour.map(({ at }, index) => ({
    at,
    done: sum(queues, (queue) => queue.lastHour[index].done),
    failed: sum(queues, (queue) => queue.lastHour[index].failed),
  }));
  const top = roundUp(tallest(minutes));
  return card('Throughput',
    h('p.legend', h('span.done', 'Done'), h('span.failed', 'Failed attempts'), 'per minute'),
    h('div.chart',
      h('div.scale', { 'aria-hidden': 'true' }, [top, top / 2, 0].map((mark) => h('span', count(mark)))),
      h('div.plot', bars(minutes, top), tallest(minutes) === 0 && h('p', 'No attempts in the last hour')),
      h('div.axis', { 'aria-hidden': 'true' },
        [0, 15, 30, 45].map((index) => h('span', clock(minutes[index].at))), h('span', 'now'))));
}
