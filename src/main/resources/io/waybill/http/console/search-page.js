// Jobs by the start of their ids.

import { get } from './api.js';
import { h } from './dom.js';
import { card, empty, heading, jobTable } from './parts.js';

const MOST = 50;

export async function searchPage({ query }) {
  const id = query.get('id') ?? '';
  const { items } = await get(`jobs?id=${encodeURIComponent(id)}`);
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
