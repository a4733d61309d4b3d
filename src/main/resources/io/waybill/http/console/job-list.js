// A page of the jobs in a scope, by state.

import { get, queryOf } from './api.js';
import { h } from './dom.js';
import { STATES, card, empty, jobTable, scopeLink, total } from './parts.js';
import { count, sentence } from './words.js';

export async function loadJobs(scope, query) {
  const [state, cause, after] = ['state', 'cause', 'after'].map((name) => query.get(name));
  const { queue, group, tenant, parent } = scope;
  const order = parent == null ? 'newest' : 'oldest';
  const page = await get(`queues/${queue}/jobs${queryOf({ order, limit: 25, group, tenant, parent, state, cause, after })}`);
  return { ...page, scope, state, cause, after };
}

/** `counts` is null if the scope has none. */
export function jobList({ scope, state, cause, after, items, next }, counts) {
  const tab = (shown, label, number) =>
    h('a', { href: scopeLink(scope, { state: shown }), 'aria-current': shown === state && cause == null && 'page' },
      label, counts && h('span', count(number)));
  const advice = state ? 'They appear here as soon as there are any.' : ['Submit some with ', h('code', `waybill submit ${scope.queue}`), '.'];
  const [first, further] = scope.parent == null ? ['Latest', 'Older'] : ['First', 'Further'];
  return card('Jobs',
    h('nav.tabs', { 'aria-label': 'State' },
      tab(null, 'All', counts && total(counts)),
      STATES.map((each) => tab(each, sentence(each), counts?.[each]))),
    cause != null && h('p.filter', 'Dead of ', h('code', cause)),
    items.length > 0 ? jobTable(items, scope.queue) : empty(`No ${after ? `${further.toLowerCase()} ` : ''}${state ?? ''} jobs`, !next && advice),
    (after || next) && h('footer.actions',
      after && h('a.button', { href: scopeLink(scope, { state, cause }) }, first),
      next && h('a.button', { href: scopeLink(scope, { state, cause, after: next }), 'data-key': 'older' }, further)));
}
