// Jobs by the start of their ids, and tenants by the start of their names.

import { get } from './api.js';
import { h } from './dom.js';
import { card, empty, heading, jobTable, table, tenantLink } from './parts.js';

const MOST = 50;

export async function searchPage({ query }) {
  const find = async (id) => ({ id, ...(await get(`jobs?id=${encodeURIComponent(id)}`)) });
  const typed = query.get('id') ?? '';
  const exact = await find(typed);
  // Spaces may be part of an id, or have come along with a paste.
  const { id, items, tenants } = exact.items.length + exact.tenants.length === 0 && ![typed, ''].includes(typed.trim()) ? await find(typed.trim()) : exact;
  return {
    title: 'Search',
    body: [
      heading([['Queues', '#/']], ['What starts with ', h('span.id', id)]),
      tenants.length > 0 && card('Tenants', null,
        table('found', [['Tenant', 'name', (tenant) => h('a', { href: tenantLink(tenant) }, h('b', tenant))]], tenants, (tenant) => tenant)),
      items.length > 0 && card('Jobs', items.length === MOST && h('p', `The first ${MOST}; type more of the id`), jobTable(items)),
      items.length + tenants.length === 0 &&
        h('section.card', empty('No such job or tenant', 'Search goes by the start of an id or a name, and tells upper from lower case.')),
    ],
  };
}
