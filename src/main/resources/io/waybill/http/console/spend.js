// What models have cost, and which tenants use most.

import { h } from './dom.js';
import { card, dash, figure, pill, queueLink, table, tenantLink } from './parts.js';
import { amount, isService } from './words.js';

/** With no prices nothing adds up, which is not to say that it is free. */
function spend(name, { spentToday, estimatedToday, dailyBudget, cost = 0 }) {
  if (dailyBudget == null && cost + spentToday === 0) return dash();
  const estimate = estimatedToday > 0 && h('p.tick', `${amount(estimatedToday)} of it is estimated`);
  if (dailyBudget == null) return h('div.spend', h('span', amount(spentToday), estimate));
  const tone = spentToday >= dailyBudget ? 'bad' : spentToday >= 0.8 * dailyBudget ? 'warn' : 'running';
  return h('div.spend',
    h('span', amount(spentToday), h('span.zero', ` of ${amount(dailyBudget)}`), estimate),
    h(`progress.${tone}`, { max: dailyBudget, value: spentToday, 'aria-label': `Budget of ${name} spent` }));
}

export function modelSpend(called, whose) {
  const models = called.filter((model) => !isService(model.name));
  return models.length > 0 && card('Models', h('p', whose, 'Days are UTC; amounts are in the unit of your prices'),
    table('models', [
      ['Model', 'name', (model) => [h('b', model.name), model.hold && pill('warn', 'paused')]],
      ['Spent today', 'wide', (model) => spend(model.name, model)],
      ['Tokens in', 'number', (model) => figure(model.inputTokens)],
      ['Tokens out', 'number', (model) => figure(model.outputTokens)],
      ['Known cost in all', 'number', (model) => (model.cost > 0 ? amount(model.cost) : dash())],
    ], models, (model) => model.name));
}

/** Of one queue, or if that is null of all. */
export function tenantList({ tenants }, queue) {
  const withSpend = tenants.some((each) => each.spentToday != null);
  const name = ({ tenant }) => h('a', { href: queue ? queueLink(queue, { tenant }) : tenantLink(tenant) }, h('b', tenant));
  return tenants.length > 0 && card('Tenants', h('p', `The largest backlogs${withSpend && !queue ? ', and who has spent most today' : ''}`),
    table('tenants', [
      ['Tenant', 'name', name],
      ['Waiting', 'number', (each) => figure(each.waiting)],
      ['Running', 'number', (each) => figure(each.running)],
      ['Parked', 'number', (each) => figure(each.parked)],
      ...(withSpend ? [['Spent today, in all queues', 'wide', (each) => spend(each.tenant, each)]] : []),
    ], tenants, (each) => each.tenant));
}
