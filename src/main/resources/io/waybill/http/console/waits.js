// What jobs wait to be told, with the buttons that tell them.

import { answers } from './actions.js';
import { h } from './dom.js';
import { dotted, jobLink, longText, queueLink, readable, tenantLink, when } from './parts.js';

const OMITTED = {
  rights: 'To see what this is about, a token needs the right to signal.',
  size: 'What this is about is too large for a list. Open the job to read and answer it.',
};

function item(wait, { may }, withJob) {
  const { queue, id, tenant, signal, since, until, about, aboutOmitted } = wait;
  const said = dotted(
    withJob && h('a', { href: queueLink(queue) }, queue),
    withJob && tenant != null && h('a', { href: tenantLink(tenant) }, tenant),
    ['since ', when(since)],
    until && [signal ? 'times out ' : 'ends ', when(until)],
  );
  return h('li', { 'data-key': `${queue} ${id} ${signal} ${wait.waitId}` },
    h('div.cause',
      h('b', signal ?? 'Sleep'),
      withJob && [' of ', h('a.id', { href: jobLink(queue, id) }, id)],
      h('p', said)),
    aboutOmitted && h('p.omitted', OMITTED[aboutOmitted]),
    about != null && h('div.about', longText(wait.aboutEncoding === 'base64' ? 'About, in Base64' : 'About', readable(about))),
    signal && may.signal && !aboutOmitted && h('div.actions', answers(wait)));
}

/** `withJob` for the waits of several jobs. */
export const waitList = (waits, view, withJob) => h('ul.waits', waits.map((wait) => item(wait, view, withJob)));
