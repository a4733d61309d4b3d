// Why jobs are not running.

import { resumeModel } from './actions.js';
import { h } from './dom.js';
import { dotted, noticeWith, pill, when } from './parts.js';
import { isService, sentence } from './words.js';

/** The rest are ordinary waits. */
const TONES = { broker: 'bad', alarm: 'bad', worker: 'bad', consumer: 'bad', step: 'bad', pause: 'warn', model: 'warn', budget: 'warn', price: 'warn', provider: 'warn' };

const UNTIL = { signal: 'times out ', model: 'next try ', budget: 'begins again ', batch: 'deadline ' };

/** Waybill's own advice, which has its commands between backticks. */
const withCommands = (advice) => advice.split('`').map((part, index) => (index % 2 ? h('code', part) : part));

function told({ by, reason, detail, advice, since, until, resumable }, { may }) {
  const parts = dotted(
    detail,
    // The queue's own page has a button for this.
    advice && by !== 'pause' && withCommands(advice),
    since && ['began ', when(since)],
    until && [UNTIL[by] ?? 'goes on ', when(until)],
  );
  const action = resumable && may.operate && resumeModel(resumable, detail ?? reason);
  return noticeWith(action, TONES[by] ?? 'pending', sentence(reason), parts);
}

export const notices = (obstacles, view) =>
  h('div.notices', { 'data-key': 'obstacles' }, obstacles.map((each) => told(each, view)));

/** A queue in a word or two. */
export function condition(queue, { obstacles, models }, { tenant }) {
  const has = (by) => obstacles.some((each) => each.by === by && each.queues.includes(queue.queue));
  if (has('pause')) return pill('warn', 'paused');
  const nobody = queue.remote ? 'not connected' : 'no worker';
  if (has('worker')) return pill('bad', nobody);
  if (!tenant && queue.workers.length === 0) return pill('cancelled', nobody);
  if (queue.workers.every((worker) => worker.trouble)) {
    if (has('broker')) return pill('bad', 'no broker');
    if (has('consumer')) return pill('bad', 'not consuming');
  }
  if (has('alarm')) return pill('bad', 'broker blocked');
  if (has('model')) {
    const service = models.some((model) => model.hold && isService(model.name) && model.queues.includes(queue.queue));
    return pill('warn', service ? 'service paused' : 'model paused');
  }
  if (has('budget')) return pill('warn', 'waits for budget');
  if (has('provider')) return pill('warn', 'batch held up');
  return queue.jobs.running + queue.jobs.queued > 0 ? pill('running', 'working') : pill('good', 'ready');
}
