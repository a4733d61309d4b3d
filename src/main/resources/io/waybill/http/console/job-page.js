// One job in full.

import { cancelJob, replayJob } from './actions.js';
import { get, jobPath, parseExactly, send, session } from './api.js';
import { h } from './dom.js';
import { notices } from './obstacles.js';
import {
  STATES, card, cost, downloadText, facts, groupLink, heading, jobLink, longText, notice, pill, queueLink, scopeLink, tenantLink, total, when,
} from './parts.js';
import { progressBar } from './progress.js';
import { calls, steps } from './steps.js';
import { handOffs, timeline } from './timeline.js';
import { waitList } from './waits.js';
import { count, plural } from './words.js';

/** The payload, result and headers of the job that was last shown, as text, and its waits. */
let kept = {};

/** They can be large, and change only when the job is done or pruned, or its waits do. */
async function loadContent({ queue, id, seq, state, prunedAt, waits }) {
  const key = [session.token, seq, state === 'done', prunedAt, waits.map((wait) => [wait.waitId, wait.signal, wait.since])].join();
  if (kept.key !== key) {
    const job = parseExactly(await send('GET', jobPath(queue, id)));
    const asJson = (value) => JSON.stringify(value, null, 2);
    kept = {
      key,
      waits: job.waits,
      payloadEncoding: job.payloadEncoding,
      payload: job.payloadEncoding === 'json' ? asJson(job.payload) : job.payload,
      result: job.state === 'done' && !job.prunedAt ? asJson(job.result) : null,
      headers: job.headers && asJson(job.headers),
    };
  }
  return kept;
}

export async function jobPage(view, queue, id) {
  const job = await get(`${jobPath(queue, id)}&brief=true`);
  const { payloadEncoding, payload, result, headers, waits } = await loadContent(job);
  const replayable = ['dead', 'cancelled'].includes(job.state) && !job.prunedAt;
  const cancellable = !['done', 'cancelled'].includes(job.state);
  const crumbs = [['Queues', '#/'], [queue, queueLink(queue)], job.group != null && [job.group, groupLink(queue, job.group)]];
  return {
    title: id,
    obstacles: job.obstacles,
    body: [
      heading(crumbs.filter(Boolean), h('span.id', id), pill(job.state),
        view.may.operate && [cancellable && cancelJob(job), replayable && replayJob(job)]),
      about(job),
      notices(job.obstacles, view),
      waits.length > 0 && card('Waiting for', null, waitList(waits, view, false)),
      h('div.notices', { 'data-key': 'error' },
        job.error && notice(job.state === 'dead' ? 'bad' : 'warn', job.state === 'dead' ? `Error${job.failedStep ? ` at ${job.failedStep}` : ''}` : 'Latest error', h('code.error', job.error))),
      job.children && children(job),
      steps(job, view),
      handOffs(job),
      timeline(job.timeline),
      h('div.pair', { 'data-key': 'content' },
        content(payloadEncoding === 'base64' ? 'Payload, in Base64' : 'Payload', payload, 'Pruned'),
        content('Result', result, job.prunedAt ? 'Pruned' : 'No result has been committed')),
      headers && content('Headers', headers),
      calls(job.calls),
    ],
  };
}

const about = (job) =>
  facts(
    ['Submitted ', when(job.createdAt)],
    job.tenant != null && ['Tenant ', h('a', { href: tenantLink(job.tenant) }, job.tenant)],
    job.priority === 'high' && 'High priority',
    job.parent && [`Child ${count(job.parent.index + 1)} of `, h('a.id', { href: jobLink(job.parent.queue, job.parent.id) }, job.parent.id)],
    plural(job.attemptsBegun, 'attempt'),
    job.interruptions > 0 && plural(job.interruptions, 'interruption'),
    job.signals.length > 0 && `Signals: ${job.signals.join(', ')}`,
    job.cost != null && ['Cost ', cost(job), job.children && ', with its children'],
    !job.finishedAt && job.expiresAt && ['Expires ', when(job.expiresAt)],
    job.finishedAt && ['Finished ', when(job.finishedAt)],
    job.prunedAt && ['Pruned ', when(job.prunedAt)]);

function children(job) {
  const { queue, jobs } = job.children;
  const link = (state, text) => h('a', { href: scopeLink({ queue, parent: `${job.queue}/${job.id}` }, { state }) }, text);
  return card('Children', h('p', link(null, `${plural(total(jobs), 'job')} in ${queue}`)),
    h('div.standing', progressBar(jobs),
      h('p', STATES.filter((state) => jobs[state] > 0).map((state, index) => [index > 0 && ', ', link(state, `${count(jobs[state])} ${state}`)]))));
}

const content = (title, text, absent) =>
  (text == null ? card(title, null, h('p.absent', absent)) : card(title, downloadText(title, text), longText(title, text)));
