// Dead jobs by their cause.

import { cancelCause, replayCause, replayDead } from './actions.js';
import { get, queryOf } from './api.js';
import { h } from './dom.js';
import { card, jobLink, scopeLink, when } from './parts.js';
import { count, plural } from './words.js';

/** The causes in a scope. Each carries that scope, and its size in words. */
export async function loadCauses(scope) {
  const { queue, group, tenant } = scope;
  const found = await get(`queues/${queue}/causes${queryOf({ group, tenant })}`);
  const sized = (jobs) => `${found.exact ? '' : 'at least '}${plural(jobs, 'job')}`;
  return {
    ...found,
    scope,
    size: sized(found.examined),
    groups: found.groups.map((each) => ({ ...each, scope, exact: found.exact, size: sized(each.jobs) })),
  };
}

export const causeList = (groups, aside, { may }) =>
  groups.length > 0 && card('Dead jobs by cause', aside,
    h('ul.causes', groups.map((group) =>
      h('li', { 'data-key': `${group.scope.queue} ${group.cause}` },
        h('span.size', count(group.jobs), !group.exact && '+'),
        h('div.cause',
          h('code.clipped', { title: group.exampleError }, group.jobs === 1 ? group.exampleError : group.cause),
          h('p',
            h('a', { href: scopeLink(group.scope, { state: 'dead', cause: group.cause }) }, `List them in ${group.scope.queue}`),
            ' · latest ', h('a.id', { href: jobLink(group.scope.queue, group.exampleId) }, group.exampleId),
            ', ', when(group.lastAt))),
        may.operate && h('div.actions', replayCause(group), cancelCause(group))))));

/** All the causes of one scope. */
export function causes(found, view) {
  const others = found.examined - found.groups.reduce((all, group) => all + group.jobs, 0);
  const note = found.exact
    ? others > 0 && `And ${plural(others, 'job')} of rarer causes`
    : `The commonest among the latest ${count(found.examined)} dead jobs`;
  return causeList(found.groups, h('div.aside', h('p', note), view.may.operate && replayDead(found)), view);
}
