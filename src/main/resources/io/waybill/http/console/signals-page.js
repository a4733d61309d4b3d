// All that waits for a signal, oldest first.

import { parseExactly, queryOf, send } from './api.js';
import { h } from './dom.js';
import { card, empty, heading } from './parts.js';
import { waitList } from './waits.js';

export async function signalsPage(view) {
  const after = view.query.get('after');
  const { items, next } = parseExactly(await send('GET', `signals${queryOf({ limit: 25, after })}`));
  const more = (after || next) && h('footer.actions',
    after && h('a.button', { href: '#/signals' }, 'Oldest'),
    next && h('a.button', { href: `#/signals?after=${JSON.stringify(next)}`, 'data-key': 'newer' }, 'Newer'));
  return {
    title: 'Signals',
    body: [
      heading([['Queues', '#/']], 'Waiting for a signal'),
      items.length > 0
        ? card('Jobs', h('p', 'In the order submitted. Approve sends true, and Reject sends false'), waitList(items, view, true), more)
        : h('section.card', empty('Nothing waits for a signal', 'A job appears here while it is parked at ', h('code', 'waybill-await:'), ', or at a function’s wait.'), more),
    ],
  };
}
