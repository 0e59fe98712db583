// This script keeps the token, calls the API with it, and warns when the global agent does not answer. The API's types
// are in openapi.json.

/**
 * @typedef {{name: string, role: string, queues: ?string[]}} Caller
 * @typedef {{id: number, name: string, user: ?string, state: string, cluster: ?string, queue: string, priority: number,
 *            submitted: number, started: ?number, ended: ?number, starts: number, cancelling: boolean, message: string,
 *            instances: Record<string, number>, start_p50?: ?number, start_p90?: ?number}} Job
 */

const WRONG_TOKEN = 'Wrong token. Check that it is whole and has no quotes around it, and that it has not been revoked.';

/** Whose token it is, once the API has said so. @type {?Caller} */
let caller = null;

/** An error that the API has answered with, or the lack of an answer. */
class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Throws a Refusal. @type {(path: string, method?: string) => Promise<Response>} */
async function request(path, method = 'GET') {
  const headers = {Authorization: `Bearer ${sessionStorage.token}`};
  const response = await fetch(`v1/${path}`, {method, headers, signal: AbortSignal.timeout(15000)})
    .catch(() => Promise.reject(new Refusal(503, 'the global agent does not answer')));
  if (response.ok) return response;
  if (response.status === 401) signOut(WRONG_TOKEN);
  throw new Refusal(response.status, (await response.json()).error);
}

/** Leaves out the empty parameters. @type {(path: string, query?: Record<string, any>) => Promise<any>} */
async function get(path, query = {}) {
  return (await request(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ''))}`)).json();
}

/** Like `get`, with null for what does not exist. @type {(path: string, query?: Record<string, any>) => Promise<any>} */
const lookUp = (path, query) => get(path, query).catch((failure) => (failure.status === 404 ? null : Promise.reject(failure)));

/** A browser cannot even send a token with other characters than these. @type {(token: string) => void} */
function signIn(token) {
  if (!/^[ -~]+$/.test(token)) return signOut(WRONG_TOKEN);
  sessionStorage.token = token;
  sessionStorage.notice = '';
  if (caller) location.reload();
}

/** Reloading leaves nothing on the page that the token has fetched. @type {(notice: string) => void} */
function signOut(notice) {
  delete sessionStorage.token;
  sessionStorage.notice = notice;
  caller ? location.reload() : showSession();
}

/** @type {() => void} */
function showSession() {
  part('login').hidden = Boolean(sessionStorage.token);
  part('session').hidden = !sessionStorage.token;
  showMessage('login-problem', sessionStorage.notice ?? '');
  show('caller', caller ? `${caller.name} (${caller.role})` : '');
  if (sessionStorage.token) return;
  part('token').focus();
  part('token').select();
}

/** When the global agent last answered, since when a request has been waiting, and whether the last one went unanswered. */
const contact = {last: 0, askedAt: Infinity, failed: false};

/** Makes the requests by which the page tells whether the agent answers. @type {<T>(ask: () => Promise<T>) => Promise<T>} */
async function inContact(ask) {
  contact.askedAt = Math.min(contact.askedAt, Date.now());
  let answered = true;
  try {
    return await ask();
  } catch (failure) {
    answered = failure instanceof Refusal && failure.status < 500;
    throw failure;
  } finally {
    Object.assign(contact, {last: answered ? Date.now() : contact.last, askedAt: Infinity, failed: !answered});
    showContact();
  }
}

/** @type {() => void} */
function showContact() {
  const isLost = Boolean(sessionStorage.token) && (contact.failed || Date.now() > contact.askedAt + 3000);
  const since = contact.last ? ` The last contact was at ${moment(contact.last / 1000)}, and the page shows what it said then.` : '';
  showMessage('problem', isLost ? `The global agent does not answer.${since}` : '');
  document.body.classList.toggle('stale', isLost);
}

/**
 * Returns a function that runs `refresh` now, and again after each pause for as long as there is a token. A call supersedes
 * the refresh that is under way, which must ask `isCurrent` before it changes the page. A failure is left to the next one.
 * If refreshes keep being slow, as a search among millions of jobs is, the pause grows to spare the global agent.
 * @type {(pause: number, refresh: (isCurrent: () => boolean) => Promise<void>) => () => Promise<void>}
 */
function repeating(pause, refresh) {
  let turn = 0;
  let lastLength = 0;
  return async function run() {
    const own = ++turn;
    const isCurrent = () => own === turn;
    if (!sessionStorage.token) return;
    const start = Date.now();
    const hasWorked = await refresh(isCurrent).then(() => true, (failure) => void (failure instanceof Refusal || console.error(failure)));
    const length = hasWorked ? Date.now() - start : 0;
    setTimeout(() => isCurrent() && run(), Math.max(pause, 5 * Math.min(length, lastLength)));
    lastLength = length;
  };
}
