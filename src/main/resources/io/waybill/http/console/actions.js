// Asks before a change, makes it, and says what came of it.

import { jobPath, parseExactly, post, queryOf, send } from './api.js';
import { h } from './dom.js';
import { longText, notice, readable, save, scopeLink } from './parts.js';
import { count, plural, sentence } from './words.js';

const dialog = document.querySelector('dialog');
const toast = document.getElementById('toast');
let fading;

function say(tone, text) {
  toast.replaceChildren(h(`div.${tone}`, sentence(text)));
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), tone === 'good' ? 5000 : 15_000);
}

/** A button whose dialog has `question`, `detail` and a `verb` that runs `change(form)`. */
function button(label, { style = 'plain', asksForText, question, detail, verb, change }) {
  async function confirm(event) {
    event.preventDefault();
    const form = event.target;
    form.elements.yes.disabled = true;
    try {
      say(...(await change(form.elements)));
    } catch (problem) {
      if (problem.status === 400 && form.isConnected) {
        // What was typed stays, to be mended.
        form.querySelector('.notices').replaceChildren(notice('bad', sentence(problem.message)));
        form.elements.yes.disabled = false;
        return;
      }
      say('bad', problem.message);
    }
    if (form.isConnected) dialog.close();
    dispatchEvent(new Event('changed'));
  }
  function ask() {
    dialog.replaceChildren(
      h('form', { onsubmit: confirm },
        h('h2', { id: 'question' }, question),
        detail(),
        h('div.notices', { role: 'alert' }),
        h('div.actions',
          h('button', { type: 'button', autofocus: !asksForText, onclick: () => dialog.close() }, 'Go back'),
          h(`button.${style === 'danger' ? style : 'primary'}`, { name: 'yes' }, verb))));
    dialog.showModal();
  }
  return h(`button.${style === 'primary' ? style : 'plain'}`, { type: 'button', onclick: ask }, label);
}

function outcome(verb, reply) {
  const [state] = Object.values(reply.unchanged);
  if (state) return ['warn', `nothing changed: the job is ${state}`];
  const done = `${verb} ${plural(reply.changed, 'job')}`;
  return reply.trouble ? ['warn', `${done}, not yet queued: ${reply.trouble}`] : ['good', done];
}

const ANEW = 'with a new allowance of attempts';

const freshChoice = () =>
  h('label.choice', h('input', { type: 'checkbox', name: 'fresh' }),
    'Start from the top, with no checkpoints, signals or children, and pay for every step again');

/** A job that was shown as finished is left alone if someone has replayed it since. */
const asShown = ({ queue, id, finishedAt }, verb) => `${jobPath(queue, id, verb)}${finishedAt ? `&finishedAt=${finishedAt}` : ''}`;

export const replayJob = (job) =>
  button('Replay', {
    style: 'primary',
    question: 'Replay this job?',
    detail: () => [h('pre', job.id), h('p', `It runs again, ${ANEW}.`, job.parent && ' If its parent died of it, that waits for it again.'), freshChoice()],
    verb: 'Replay job',
    change: async ({ fresh }) => outcome('replayed', await post(`${asShown(job, 'replay')}&fresh=${fresh.checked}`)),
  });

export const cancelJob = (job) =>
  button('Cancel', {
    style: 'danger',
    question: 'Cancel this job?',
    detail: () => [h('pre', job.id), h('p', 'Its unfinished children are cancelled too. A running attempt goes on, but commits nothing. You can replay the job later.')],
    verb: 'Cancel job',
    change: async () => outcome('cancelled', await post(asShown(job, 'cancel'))),
  });

/** Buttons that answer the wait as it was shown, and no later one of its job. */
export function answers({ queue, id, signal, waitId, about }) {
  const shown = () => [h('pre', id), about != null && h('div.about', longText('About', readable(about)))];
  async function answer(text) {
    const { created, awaited, message } = JSON.parse(await send('PUT', `${jobPath(queue, id, `signals/${signal}`)}&waitId=${waitId}`, { text }));
    return [created && awaited ? 'good' : 'warn', message];
  }
  const fixed = (label, style, value) =>
    button(label, {
      style,
      question: `${label} this?`,
      detail: () => [shown(), h('p', `The job gets the signal ${signal} with the value ${value}. That cannot be taken back.`)],
      verb: `${label} it`,
      change: () => answer(value),
    });
  return [
    button('Other value', {
      asksForText: true,
      question: `Send the signal ${signal}?`,
      detail: () => [
        shown(),
        h('label', 'Its value, as JSON', h('textarea', { name: 'value', rows: 3, required: true, autofocus: true, spellcheck: 'false' })),
        h('p', 'The job goes on with this value, and it cannot be taken back.'),
      ],
      verb: 'Send signal',
      // An empty body would stand for true.
      change: ({ value }) => answer(value.value.trim() || ' '),
    }),
    fixed('Reject', 'danger', 'false'),
    fixed('Approve', 'primary', 'true'),
  ];
}

export function viewStep({ queue, id }, { name, callId }) {
  async function view() {
    try {
      const { request, output, outputEncoding } = parseExactly(await send('GET', `queues/${queue}/step${queryOf({ id, step: callId })}`));
      const part = (label, value) => [h('h3', label), h('div.about', longText(label, readable(value)))];
      dialog.replaceChildren(
        h('form.wide',
          h('h2', { id: 'question' }, name),
          request != null && part('Request', request),
          outputEncoding && part(outputEncoding === 'base64' ? 'Output, in Base64' : 'Output', output),
          h('div.actions', h('button', { type: 'button', autofocus: true, onclick: () => dialog.close() }, 'Close'))));
      dialog.showModal();
    } catch (problem) {
      say('bad', problem.message);
    }
  }
  return h('button.plain', { type: 'button', 'aria-label': `View ${name}`, onclick: view }, 'View');
}

/** A call about many jobs. With `diedBy`, any that die while the dialog is open are left alone. */
const changeMany = ({ queue, group }, verb, query, body) => post(`queues/${queue}/${verb}${queryOf({ group, ...query })}`, body);

const place = ({ queue, group }) => (group == null ? queue : `the group ${group}`);

const jobsOf = ({ scope, cause, ids, jobs, exact }) => [
  h('pre', cause),
  h('ul.ids', ids.map((id) => h('li.id', id))),
  (jobs > ids.length || !exact) &&
    h('p', h('a', { href: scopeLink(scope, { state: 'dead', cause }) }, `And ${count(jobs - ids.length)}${exact ? '' : '+'} more`)),
];

export const replayCause = (dead) =>
  button('Replay', {
    question: `Replay ${dead.size}?`,
    detail: () => [jobsOf(dead), h('p', `Each runs again, ${ANEW}.`), freshChoice()],
    verb: 'Replay jobs',
    change: async ({ fresh }) =>
      outcome('replayed', await changeMany(dead.scope, 'replay', { fresh: fresh.checked, diedBy: dead.lastAt }, { cause: dead.cause })),
  });

export const cancelCause = (dead) =>
  button('Cancel', {
    style: 'danger',
    question: `Cancel ${dead.size}?`,
    detail: () => [jobsOf(dead), h('p', 'Each keeps its record, and can be replayed by its id.')],
    verb: 'Cancel jobs',
    change: async () => outcome('cancelled', await changeMany(dead.scope, 'cancel', { diedBy: dead.lastAt }, { cause: dead.cause })),
  });

export const replayDead = ({ scope, size, lastAt }) =>
  button('Replay all', {
    question: `Replay ${size}?`,
    detail: () => [h('p', `Every dead job in ${place(scope)} runs again, whatever its cause, ${ANEW}.`), freshChoice()],
    verb: 'Replay jobs',
    change: async ({ fresh }) => outcome('replayed', await changeMany(scope, 'replay', { fresh: fresh.checked, diedBy: lastAt })),
  });

export const replayGroup = (scope, { dead, cancelled }) =>
  button('Replay', {
    question: `Replay ${place(scope)}?`,
    detail: () => [h('p', `All of its dead and cancelled jobs, now ${count(dead + cancelled)}, run again, ${ANEW}.`), freshChoice()],
    verb: 'Replay group',
    change: async ({ fresh }) => outcome('replayed', await changeMany(scope, 'replay', { fresh: fresh.checked })),
  });

export const cancelGroup = (scope, unfinished) =>
  button('Cancel', {
    style: 'danger',
    question: `Cancel ${place(scope)}?`,
    detail: () => h('p', `All of its unfinished jobs, now ${count(unfinished)}, are cancelled with their children. Its results stay, and you can replay it later.`),
    verb: 'Cancel group',
    change: async () => outcome('cancelled', await changeMany(scope, 'cancel')),
  });

const FORMATS = { csv: 'CSV', xlsx: 'Workbook (.xlsx)', jsonl: 'JSON Lines' };

export const downloadResults = ({ queue, group, tenant }) =>
  button('Download results', {
    question: `Download the results of ${place({ queue, group })}?`,
    detail: () => [
      Object.entries(FORMATS).map(([value, label]) =>
        h('label.choice', h('input', { type: 'radio', name: 'format', value, checked: value === 'csv' }), label)),
      h('label.choice', h('input', { type: 'checkbox', name: 'all', checked: true }), 'With the dead and cancelled jobs, and their errors'),
    ],
    verb: 'Download',
    change: async ({ format, all }) => {
      const name = `results-${group ?? queue}.${format.value}`;
      const query = queryOf({ group, tenant, format: format.value, all: all.checked });
      save(name, await send('GET', `queues/${queue}/results${query}`, { asFile: true }));
      return ['good', `saved ${name}`];
    },
  });

export const pause = (queue) =>
  button('Pause', {
    asksForText: true,
    question: `Pause ${queue}?`,
    detail: () => [
      h('p', 'No worker starts another of its jobs. Running jobs finish, and submits still work.'),
      h('label', 'Reason, for whoever looks next', h('input', { name: 'reason', maxlength: 200, autocomplete: 'off' })),
    ],
    verb: 'Pause queue',
    change: async ({ reason }) => {
      const { changed } = await post(`queues/${queue}/pause`, { reason: reason.value });
      return changed ? ['good', `paused ${queue}`] : ['warn', `already paused: ${queue} keeps its first reason`];
    },
  });

const resumed = (name, { changed }) => (changed ? ['good', `resumed ${name}`] : ['warn', `nothing changed: ${name} was not paused`]);

export const resume = ({ queue, pauseReason: reason, pausedAt }) =>
  button('Resume', {
    style: 'primary',
    question: `Resume ${queue}?`,
    detail: () => [h('p', 'It was paused with this reason:'), h('pre', reason)],
    verb: 'Resume queue',
    change: async () => resumed(queue, await post(`queues/${queue}/resume${queryOf({ pausedAt })}`)),
  });

export const resumeModel = (name, reason) =>
  button('Resume', {
    question: `Resume ${name}?`,
    detail: () => [h('pre', reason), h('p', 'Its jobs call it again now. If it still refuses, it is paused again.')],
    verb: 'Resume calls',
    change: async () => resumed(name, await post(`models/${encodeURIComponent(name)}/resume`)),
  });
