// A job's history as a sequence diagram: each arrow runs from the peer that spoke to the one it told.

import { h } from './dom.js';
import { card } from './parts.js';
import { clock, day, millis, plural, sentence } from './words.js';

const LANES = ['publisher', 'broker', 'worker', 'ledger'];
const MOST_ROWS = 200;
const ENDINGS = ['done', 'failed', 'dead', 'postponed', 'parked'];

const TONES = {
  confirmed: 'good', 'ack sent': 'good', done: 'good',
  returned: 'bad', nacked: 'bad', dead: 'bad', refused: 'bad', expired: 'bad',
  unknown: 'warn', 'not sent': 'warn', 'nack sent': 'warn', failed: 'warn', interrupted: 'warn', lost: 'warn',
  rejected: 'warn', reused: 'good', started: 'running', replayed: 'running', parked: 'parked', signalled: 'parked',
};
/** The nack at a wait is no sign of trouble. */
function toneOf({ kind, observed, detail, value }) {
  if (observed === 'nack sent' && detail === 'parked') return 'parked';
  return (kind === 'signalled' && { true: 'good', false: 'bad' }[value]) || (TONES[observed ?? kind] ?? 'cancelled');
}

/** From whom to whom. What was never heard, or never sent, stays in its own lane. */
function ends({ kind, lane, observed }) {
  if (kind === 'stored') return ['publisher', 'ledger'];
  if (kind === 'started') return ['broker', 'worker'];
  if (kind === 'adopted' || ENDINGS.includes(kind)) return ['worker', 'ledger'];
  if (kind === 'publish' && lane === 'broker') return ['broker', 'publisher'];
  return observed?.endsWith('ack sent') ? ['worker', 'broker'] : [lane, lane];
}

/** `previous` is the last entry before it that has a time. */
function row(entry, previous) {
  const [from, to] = ends(entry);
  const [first, last] = [from, to].map((lane) => LANES.indexOf(lane)).sort();
  const way = from === to ? 'alone' : from === LANES[first] ? 'right' : 'left';
  // The sentence ends with the note in brackets, which gets a line of its own.
  const text = entry.note ? entry.text.slice(0, -entry.note.length - 3) : entry.text;
  const wire = [entry.channel, entry.tag != null && `tag ${entry.tag}`].filter(Boolean).join(' · ');
  const gap = entry.at && previous?.at && Date.parse(entry.at) - Date.parse(previous.at);
  return h(`li.${toneOf(entry)}.${way}`, { 'data-first': first, 'data-last': last },
    h('div.at',
      entry.at && day(entry.at) !== (previous && day(previous.at)) && h('b', day(entry.at)),
      entry.at
        ? h('time', { datetime: entry.at, title: new Date(entry.at).toString() }, clock(entry.at, { second: '2-digit', fractionalSecondDigits: 3 }))
        : 'no record',
      gap > 0 && h('span', `+${millis(gap)}`)),
    h('span.peers', from === to ? from : `${from} → ${to}`),
    h('p.what', h('span', sentence(text))),
    h('div.arrow'),
    h('div.more',
      entry.note && h('p', h('span', entry.note)),
      wire && h('p.wire', h('span', { title: entry.mode }, wire))));
}

export function timeline(entries) {
  const skipped = Math.max(0, entries.length - MOST_ROWS);
  // The ledger has left some out too, and does not say how many.
  const atLeast = entries.some((entry) => entry.kind === 'omitted') ? 'at least ' : '';
  return card('Timeline',
    h('p', skipped ? `Without ${atLeast}${plural(skipped, 'earlier line')}` : 'AMQP has no reply to an ack, so the most it can say is “sent”'),
    h('div.lanes', { 'aria-hidden': 'true' }, LANES.map((lane) => h('span', sentence(lane)))),
    h('ol.timeline', entries.slice(skipped).map((entry, index, shown) => row(entry, shown.slice(0, index).findLast((earlier) => earlier.at)))));
}

/** The latest word of each peer. */
export function handOffs({ timeline: entries, state, prunedAt }) {
  const latest = (...kinds) => entries.findLast((entry) => kinds.includes(entry.kind));
  const step = (who, entry, said, silence) =>
    h(`div.tile.${entry ? toneOf(entry) : 'silent'}`,
      h('dt', who), h('dd', sentence(entry ? said(entry) : prunedAt ? 'pruned' : silence)));
  const origin = latest('stored', 'adopted');
  const fate = latest(...ENDINGS, 'started', 'cancelled', 'expired', 'refused', 'interrupted', 'replayed');
  return h('dl.tiles.hand-offs', { 'data-key': 'hand-offs' },
    h('div.tile.good', h('dt', 'Publisher to ledger'), h('dd', sentence(origin.kind))),
    step('Broker to publisher', latest('publish'), (entry) => entry.observed, origin.kind === 'adopted' ? 'not seen' : 'not published'),
    step('Outcome in the ledger', fate, ({ kind }) => ({ done: 'result committed', started: state })[kind] ?? kind, 'no attempt'),
    step('Worker to broker', latest('delivery'), (entry) => entry.observed, 'nothing sent'));
}
