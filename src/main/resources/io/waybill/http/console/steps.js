// What a job did, step by step, and the calls that it made.

import { viewStep } from './actions.js';
import { h } from './dom.js';
import { card, cost, dash, figure, pill, scopeLink, table, when } from './parts.js';
import { millis, plural } from './words.js';

const TONES = { done: 'good', running: 'running', failed: 'bad', waiting: 'parked', 'timed out': 'warn', dropped: 'cancelled' };

const known = (value, show) => (value == null ? dash() : show(value));

function detail(job, { kind, until, queue, children, error, outputStart }) {
  if (until) return [{ signal: 'Times out ', sleep: 'Ends ' }[kind] ?? 'Deadline ', when(until)];
  if (error) return h('span.clipped', { title: error }, error);
  if (queue) return h('a', { href: scopeLink({ queue, parent: `${job.queue}/${job.id}` }) }, `${plural(children, 'job')} in ${queue}`);
  return outputStart && h('code.clipped', outputStart);
}

function note(job, { may, tenant }) {
  if (job.stepsOmitted) return `Without ${plural(job.stepsOmitted, 'earlier step')}`;
  if (job.steps.some((step) => step.hasContent)) return null;
  return may.operate && !tenant ? ['To keep outputs after a job has gone on, set ', h('code', 'keepSteps=true')] : 'Outputs are shown only to operators';
}

export const steps = (job, view) =>
  job.steps.length > 0 && card('Steps', h('p', note(job, view)),
    table('steps', [
      ['Step', 'name', (step) => [
        h('b', step.name),
        step.unasked && pill('warn', 'not asked for by the latest run'),
        h('p.tick', step.model ? `Answered by ${step.model}` : step.kind, step.reuses > 0 && `, reused ${plural(step.reuses, 'time')}`),
      ]],
      ['State', 'word', (step) => pill(TONES[step.state], step.state)],
      ['Recorded', 'word', (step) => when(step.at)],
      ['Time', 'number', (step) => known(step.millis, millis)],
      ['Cost', 'number', cost],
      ['Detail', 'wide', (step) => (detail(job, step) || step.hasContent) && h('div.output', h('div', detail(job, step)), step.hasContent && viewStep(job, step))],
    ], job.steps, (step) => step.callId));

const outcome = ({ outcome: word, batchDiscount }) =>
  pill({ ok: 'good', 'in flight': 'running', batched: 'parked' }[word] ?? 'warn',
    batchDiscount == null || word === 'batched' ? word : `${word} (batch)`);

export const calls = (made) =>
  made.length > 0 && card('Calls', null,
    table('calls', [
      ['Model or service', 'name', (call) => [h('b', call.model || call.name), outcome(call)]],
      ['Attempt', 'number', (call) => call.attempt],
      ['Time', 'number', (call) => known(call.latencyMillis, millis)],
      ['Tokens in', 'number', (call) => known(call.inputTokens, figure)],
      ['Tokens out', 'number', (call) => known(call.outputTokens, figure)],
      ['Cost', 'number', cost],
      ['Reused', 'number', (call) => figure(call.reuses)],
      ['Request id', 'wide', (call) => call.requestId && h('span.id', call.requestId)],
    ], made, (call) => made.indexOf(call)));
