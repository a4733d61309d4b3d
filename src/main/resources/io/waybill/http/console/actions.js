// Asks before a change, makes it, and says what came of it.

import { jobPath, post } from './api.js';
import { h } from './dom.js';
import { plural, sentence } from './words.js';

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

export const replayJob = ({ queue, id }) =>
  button('Replay', {
    style: 'primary',
    question: 'Replay this job?',
    detail: () => [h('pre', id), h('p', `It runs again, ${ANEW}.`), freshChoice()],
    verb: 'Replay job',
    change: async ({ fresh }) => outcome('replayed', await post(`${jobPath(queue, id, 'replay')}&fresh=${fresh.checked}`)),
  });

export const cancelJob = ({ queue, id }) =>
  button('Cancel', {
    style: 'danger',
    question: 'Cancel this job?',
    detail: () => [h('pre', id), h('p', 'Its unfinished children are cancelled too. A running attempt goes on, but commits nothing. You can replay the job later.')],
    verb: 'Cancel job',
    change: async () => outcome('cancelled', await post(jobPath(queue, id, 'cancel'))),
  });

export const replayCause = ({ queue, cause, size }) =>
  button('Replay', {
    question: `Replay ${size}?`,
    detail: () => [h('pre', cause), h('p', `Every dead job in ${queue} with this cause runs again, ${ANEW}.`), freshChoice()],
    verb: 'Replay jobs',
    change: async ({ fresh }) => outcome('replayed', await post(`queues/${queue}/replay?fresh=${fresh.checked}`, { cause })),
  });

export const cancelCause = ({ queue, cause, size }) =>
  button('Cancel', {
    style: 'danger',
    question: `Cancel ${size}?`,
    detail: () => [h('pre', cause), h('p', `Every dead job in ${queue} with this cause is cancelled. Each keeps its record, and can be replayed by its id.`)],
    verb: 'Cancel jobs',
    change: async () => outcome('cancelled', await post(`queues/${queue}/cancel`, { cause })),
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
      await post(`queues/${queue}/pause`, { reason: reason.value });
      return ['good', `paused ${queue}`];
    },
  });

export const resume = (queue, reason) =>
  button('Resume', {
    style: 'primary',
    question: `Resume ${queue}?`,
    detail: () => [h('p', 'It was paused with this reason:'), h('pre', reason)],
    verb: 'Resume queue',
    change: async () => {
      await post(`queues/${queue}/resume`);
      return ['good', `resumed ${queue}`];
    },
  });

export const resumeModel = (name, reason) =>
  button('Resume', {
    question: `Resume ${name}?`,
    detail: () => [h('pre', reason), h('p', 'Its jobs call it again now. If it still refuses, it is paused again.')],
    verb: 'Resume calls',
    change: async () => {
      await post(`models/${encodeURIComponent(name)}/resume`);
      return ['good', `resumed ${name}`];
    },
  });
