// Jobs by the start of their ids.

import { get } from './api.js';
import { h } from './dom.js';
import { card, empty, heading, jobTable } from './parts.js';

const MOST = 50;

export async function searchPage({ query }) {
  const find = async (id) => ({ id, ...(await get(`jobs?id=${encodeURIComponent(id)}`)) });
  const typed = query.get('id') ?? '';
  const exact = await find(typed);
  // Spaces may be part of an id, or have come along with a paste.
  const { id, items } = exact.items.length === 0 && ![typed, ''].includes(typed.trim()) ? await find(typed.trim()) : exact;
  return {
    title: 'Search',
    body: [
      heading([['Queues', '#/']], ['Ids that start with ', h('span.id', id)]),
      items.length > 0
        ? card('Jobs', items.length === MOST && h('p', `The first ${MOST}; type more of the id`), jobTable(items))
        : h('section.card', empty('No such job', 'Search goes by the start of an id, and tells upper from lower case.')),
    ],
  };
}
