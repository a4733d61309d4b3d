// Numbers, times and names as people read them.

export const count = (number) => number.toLocaleString('en');

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A service goes by its origin, where a model has its NAME. */
export const isService = (name) => name.includes('://');

/** Two decimals, or for the price of a single call three significant digits. */
export const amount = (number) =>
  number.toLocaleString('en', number > 0 && number < 0.1
    ? { maximumSignificantDigits: 3 }
    : { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export function duration(seconds) {
  const s = Math.floor(seconds);
  const pair = (large, largeUnit, small, smallUnit) =>
    `${large}${largeUnit}${small ? ` ${small}${smallUnit}` : ''}`;
  if (s < 60) return `${s}s`;
  if (s < 3600) return pair(Math.floor(s / 60), 'm', s % 60, 's');
  if (s < 86400) return pair(Math.floor(s / 3600), 'h', Math.floor(s / 60) % 60, 'm');
  return pair(Math.floor(s / 86400), 'd', Math.floor(s / 3600) % 24, 'h');
}

export function millis(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)} s` : duration(ms / 1000);
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (Math.abs(seconds) < 5) return 'just now';
  const [largest] = duration(Math.abs(seconds)).split(' ');
  return seconds < 0 ? `in ${largest}` : `${largest} ago`;
}

export const clock = (time, more) =>
  new Date(time).toLocaleTimeString('en-GB', { hour: '2-digit', minute: '2-digit', ...more });

export const day = (time) => new Date(time).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', year: 'numeric' });
