// The session's secret is kept for this origin alone and sent by hand. A cookie would also go to
// every other port of this host, and with requests that other sites make.

const KEY = 'waybill.token';

export const session = {
  get token() {
    return localStorage.getItem(KEY);
  },
  begin: (token) => localStorage.setItem(KEY, token),
  end: () => localStorage.removeItem(KEY),
};

/** `status` is 0 if there was no answer. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** The reply's text, or with `asFile` a Blob, or a Problem. `text` is a body that is JSON already. */
export async function send(method, path, { body, text = JSON.stringify(body), token = session.token, asFile } = {}) {
  let reply;
  let content;
  try {
    reply = await fetch(`api/${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      body: text,
      signal: method === 'GET' && !asFile ? AbortSignal.timeout(30_000) : null,
    });
    content = await (asFile && reply.ok ? reply.blob() : reply.text());
  } catch {
    throw new Problem(0, 'the worker that serves this console does not answer');
  }
  if (reply.ok) return content;
  const ours = reply.headers.get('Content-Type') === 'application/problem+json';
  if (ours) throw new Problem(reply.status, JSON.parse(content).detail);
  // A proxy says this too, of a worker that is yet to start.
  throw new Problem(reply.status === 404 ? 0 : reply.status, `the server answered ${reply.status}`);
}

export const get = async (path) => JSON.parse(await send('GET', path));
export const post = async (path, body) => JSON.parse(await send('POST', path, { body }));

/** `?a=1&b=2` for the parameters that have a value, or else nothing. */
export function queryOf(parameters) {
  const given = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null)).toString();
  return given && `?${given}`;
}

/** A browser would resolve an id such as ".." in a path, so the id travels in the query. */
export const jobPath = (queue, id, verb = '') =>
  `queues/${queue}/jobs/-${verb && `/${verb}`}?id=${encodeURIComponent(id)}`;

/** Parses so that each number is written back with the digits that it came with. */
export const parseExactly = (text) =>
  JSON.parse(text, (key, value, context) =>
    typeof value === 'number' && context && JSON.rawJSON ? JSON.rawJSON(context.source) : value);
