// One job in full.

import { cancelJob, replayJob } from './actions.js';
import { jobPath, parseExactly, send } from './api.js';
import { h } from './dom.js';
import { card, figure, heading, notice, pill, queueLink, table, when } from './parts.js';
import { handOffs, timeline } from './timeline.js';
import { amount, count, millis, plural, size } from './words.js';

const MOST_SHOWN = 50_000;

export async function jobPage({ mayOperate }, queue, id) {
  const text = await send('GET', jobPath(queue, id));
  const job = JSON.parse(text);
  const exact = parseExactly(text);
  const replayable = ['dead', 'cancelled'].includes(job.state) && !job.prunedAt;
  const cancellable = !['done', 'cancelled'].includes(job.state);
  const asJson = (value) => JSON.stringify(value, null, 2);
  const payload = job.payloadEncoding === 'json' ? asJson(exact.payload) : job.payload;
  const hasResult = job.state === 'done' && !job.prunedAt;
  return {
    title: id,
    body: [
      heading([['Queues', '#/'], [queue, queueLink(queue)]], h('span.id', id), pill(job.state),
        mayOperate && [cancellable && cancelJob(job), replayable && replayJob(job)]),
      facts(job),
      h('div.notices', { 'data-key': 'error' },
        job.error && notice(job.state === 'dead' ? 'bad' : 'warn', job.state === 'dead' ? 'Error' : 'Latest error', h('code.error', job.error))),
      handOffs(job),
      timeline(job.timeline),
      h('div.pair', { 'data-key': 'content' },
        content(job.payloadEncoding === 'base64' ? 'Payload, in Base64' : 'Payload', payload, 'Pruned'),
        content('Result', hasResult ? asJson(exact.result) : null, job.prunedAt ? 'Pruned' : 'No result has been committed')),
      job.headers && content('Headers', asJson(exact.headers)),
      checkpoints(job.checkpoints),
      calls(job.calls),
    ],
  };
}

function facts(job) {
  const waits = job.state === 'pending';
  return h('p.facts', { 'data-key': 'facts' }, [
    ['Submitted ', when(job.createdAt)],
    plural(job.attempts, 'attempt'),
    job.interruptions > 0 && plural(job.interruptions, 'interruption'),
    waits && (job.dueAt ? ['Due ', when(job.dueAt)] : 'Waits until no other suspect is running'),
    job.parked && waitsFor(job),
    !job.finishedAt && job.expiresAt && ['Expires ', when(job.expiresAt)],
    job.finishedAt && ['Finished ', when(job.finishedAt)],
    job.prunedAt && ['Pruned ', when(job.prunedAt)],
  ].filter(Boolean).map((fact) => h('span', fact)));
}

function waitsFor({ parked: { waitsFor: kind, name, until }, children }) {
  if (kind === 'time') return ['Goes on ', when(until)];
  if (kind === 'signal') return [`Waits for the signal ${name}`, until && [', which times out ', when(until)]];
  return `Waits for its children in ${name}, with ${count(children?.jobs.done ?? 0)} done`;
}

function content(title, text, absent) {
  if (text == null) return card(title, null, h('p.absent', absent));
  function download() {
    const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
    h('a', { href, download: `${title.split(',')[0].toLowerCase()}.txt` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return card(title,
    h('button.quiet', { type: 'button', onclick: download }, 'Download'),
    h('pre', { tabindex: 0, role: 'region', 'aria-label': title }, text.slice(0, MOST_SHOWN)),
    text.length > MOST_SHOWN && h('footer', `The first ${count(MOST_SHOWN)} of ${count(text.length)} characters`));
}

const known = (value, show) => (value == null ? h('span.zero', '–') : show(value));

const checkpoints = (kept) =>
  kept.length > 0 && card('Checkpoints', h('p', 'A retry or a replay gets these with no call'),
    table('checkpoints', [
      ['Step', 'name', (checkpoint) => h('b', checkpoint.step)],
      ['Attempt', 'number', (checkpoint) => checkpoint.attempt],
      ['Size', 'number', (checkpoint) => size(checkpoint.bytes)],
      ['Reused', 'number', (checkpoint) => figure(checkpoint.reuses)],
      ['Call id', 'wide', (checkpoint) => h('span.id', checkpoint.callId)],
    ], kept, (checkpoint) => checkpoint.callId));

const calls = (made) =>
  made.length > 0 && card('Calls', null,
    table('calls', [
      ['Model or service', 'name', (call) => [h('b', call.model || call.name), pill({ ok: 'good', 'in flight': 'running' }[call.outcome] ?? 'warn', call.outcome)]],
      ['Attempt', 'number', (call) => call.attempt],
      ['Time', 'number', (call) => known(call.latencyMillis, millis)],
      ['Tokens in', 'number', (call) => known(call.inputTokens, figure)],
      ['Tokens out', 'number', (call) => known(call.outputTokens, figure)],
      ['Cost', 'number', (call) => known(call.cost, amount)],
      ['Reused', 'number', (call) => figure(call.reuses)],
      ['Request id', 'wide', (call) => call.requestId && h('span.id', call.requestId)],
    ], made, (call) => made.indexOf(call)));
