// This script draws the dashboard. It only reads the API, whose types are in openapi.json. Whatever a job says goes into the page as text.
'use strict';

/**
 * @typedef {{id: number, name: string, state: string, cluster: ?string, queue: string, priority: number, submitted: number,
 *            started: ?number, ended: ?number, cancelling: boolean, message: string,
 *            instances: Record<string, number>}} Job
 * @typedef {{meaning: string, scores: {name: string, score: number}[]}} Choice
 * @typedef {{task: string, instance: number, try: number}} Run
 * @typedef {string | number | Node} Cell
 */

const PAGE = 50;
/** Reasons cost a request each, so only the oldest waiting jobs on a page get one. */
const MOST_REASONS = 12;
const LOG_BYTES = 65536;
const PALETTE = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#5d3a9b', '#444444'];

/** The page of jobs begins below this id. @type {?number} */
let before = null;
/** @type {?number} */
let nextBefore = null;
let turn = 0;
/** @type {Record<string, Chart>} */
const charts = {};

/** @type {(id: string) => HTMLElement} */
const part = (id) => document.getElementById(id);
/** @type {() => URLSearchParams} */
const fragment = () => new URLSearchParams(location.hash.slice(1));

/** @type {(tag: string, content: Cell[], properties?: object) => HTMLElement} */
function element(tag, content, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...content);
  return made;
}

/** @type {(path: string) => Promise<Response>} */
async function request(path) {
  const response = await fetch(`v1/${path}`, {headers: {Authorization: `Bearer ${sessionStorage.token}`}});
  if (response.ok) return response;
  if (response.status === 401) delete sessionStorage.token;
  throw new Error((await response.json()).error);
}

/** @type {(path: string) => Promise<any>} */
const get = async (path) => (await request(path)).json();

/** @type {(seconds: number) => string} */
function span(seconds) {
  if (seconds < 100) return `${Math.max(seconds, 0).toFixed(1)} s`;
  return seconds < 6000 ? `${(seconds / 60).toFixed(0)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @type {(share: number) => string} */
const percent = (share) => `${Math.round(100 * share)}%`;
/** @type {(word: string) => Node} */
const stateCell = (word) => element('span', [word], {className: word});
/** @type {(run: Run) => string} */
const runName = (run) => `task ${run.task}, instance ${run.instance}, try ${run.try}`;
/** @type {(choice: ?Choice) => string} */
const scores = (choice) =>
  choice ? ` (${choice.meaning}: ${choice.scores.map((s) => `${s.name} ${Number(s.score.toPrecision(3))}`).join(', ')})` : '';

/** An unchanged part is left alone, so that a selection or a click in it survives. @type {(id: string, children: Node[]) => void} */
function show(id, children) {
  const fresh = part(id).cloneNode(false);
  fresh.append(...children);
  if (!fresh.isEqualNode(part(id))) part(id).replaceChildren(...fresh.childNodes);
}

/** @type {(id: string, header: string[], rows: Cell[][]) => void} */
function showTable(id, header, rows) {
  /** @type {(tag: string, cells: Cell[]) => Node} */
  const row = (tag, cells) => element('tr', cells.map((cell) => element(tag, [cell])));
  show(id, [row('th', header), ...rows.map((cells) => row('td', cells))]);
}

/** @type {(id: string, times: number[], lines: {name: string, values: (?number)[]}[], yAxis: object) => void} */
function plot(id, times, lines, yAxis) {
  const labels = times.map((time) => new Date(1000 * time).toLocaleTimeString());
  charts[id] ??= new Chart(part(id), {type: 'line', options: {
    animation: false, maintainAspectRatio: false, interaction: {mode: 'nearest', intersect: false},
    scales: {x: {ticks: {maxTicksLimit: 5, maxRotation: 0}}, y: {min: 0, ...yAxis}},
  }});
  const chart = charts[id];
  chart.data.labels = labels;
  chart.data.datasets.length = Math.min(chart.data.datasets.length, lines.length);
  lines.forEach(({name, values}, i) => {
    const colour = PALETTE[i % PALETTE.length];
    chart.data.datasets[i] ??= {borderColor: colour, backgroundColor: colour, borderWidth: 2};
    Object.assign(chart.data.datasets[i], {label: name, data: values, pointRadius: times.length < 3 ? 2 : 0});
  });
  Object.assign(chart.options.plugins.legend, {display: lines.length > 1 && lines.length <= 16, labels: {boxWidth: 12}});
  chart.update();
}

/** @type {(status: any, load: any) => void} */
function showFederation(status, load) {
  part('summary').textContent = `Policy ${status.policy}${status.fell_back ? ', whose model has failed: a heuristic decides' : ''}`;
  /** @type {(cluster: any, resource: string, unit: number) => string} */
  const reserved = (cluster, resource, unit) => cluster.capacity[resource] === 0 ? '' :
    [cluster.reserved, cluster.capacity].map((each) => Number((each[resource] / unit).toFixed(1))).join(' / ');
  showTable('clusters', ['cluster', 'state', 'executor', 'nodes', 'jobs', 'cores reserved', 'GiB reserved', 'GPUs reserved', 'load', 'CPU in use', 'note'],
    status.clusters.map((c) => [c.name, stateCell(c.state), c.executor, c.nodes, c.jobs, reserved(c, 'cpu', 1),
      reserved(c, 'memory', 2 ** 30), reserved(c, 'gpu', 1), c.load.toFixed(2), percent(c.usage.cpu),
      [c.trouble, c.unmeasured && `${c.unmeasured}, so its CPU in use is what pods ask for`].filter(Boolean).join('; ')]));
  const states = ['queued', 'running', 'succeeded', 'failed', 'cancelled'];
  /** @type {(quota: Record<string, number>) => string} */
  const limits = (quota) => Object.entries(quota).map(([key, n]) => `${key} ${key === 'memory' ? `${Number((n / 2 ** 30).toFixed(1))} GiB` : n}`).join(', ');
  showTable('queues', ['queue', 'weight', 'guarantee', 'quota', 'share', ...states],
    status.queues.map((q) => [q.name, q.weight, limits(q.guarantee), limits(q.quota), percent(q.share), ...states.map((s) => q[s].toLocaleString())]));
  plot('reserved', load.times, load.clusters.map((c) => ({name: c.name, values: c.reserved})), {max: 1, ticks: {callback: percent}});
  plot('queued', load.times, [{name: 'queued', values: load.queued}], {suggestedMax: 5, ticks: {precision: 0}});
}

/** @type {(jobs: Job[]) => Promise<Map<number, string>>} */
async function reasonsFor(jobs) {
  const waiting = jobs.filter((job) => job.state === 'queued').slice(-MOST_REASONS);
  return new Map(await Promise.all(waiting.map((job) =>
    get(`jobs/${job.id}/explanation?forecast=false`).then((e) => e.reason?.text, (problem) => problem.message).then((text) => [job.id, text]))));
}

/** @type {(jobs: Job[], reasons: Map<number, string>, now: number) => void} */
function showJobs(jobs, reasons, now) {
  showTable('jobs', ['job', 'name', 'state', 'cluster', 'queue', 'priority', 'waited', 'ran', 'reason'], jobs.map((job) => [
    element('a', [job.id], {href: `#job=${job.id}`}), job.name, stateCell(job.cancelling ? 'cancelling' : job.state),
    job.cluster ?? '', job.queue, job.priority, span((job.started ?? job.ended ?? now) - job.submitted),
    job.started === null ? '' : span((job.ended ?? now) - job.started), reasons.get(job.id) ?? job.message]));
  part('newest').disabled = before === null;
  part('older').disabled = nextBefore === null;
}

/** @type {(id: number) => Promise<string>} */
async function endOfLog(id) {
  const {streams} = await get(`jobs/${id}/logs`);
  const chosen = streams.find((s) => s.stream === part('stream').value) ?? streams[0];
  show('stream', streams.map((s) => element('option', [runName(s)], {value: s.stream})));
  if (!chosen) return 'There is no output.';
  part('stream').value = chosen.stream;
  const offset = Math.max(0, chosen.bytes - LOG_BYTES);
  const text = await (await request(`jobs/${id}/logs/${chosen.stream}?offset=${offset}`)).text();
  return offset > 0 ? `[This is the end. All of it: fedsched logs ${id}]\n${text}` : text;
}

/** @type {(id: number) => Promise<void>} */
async function showJob(id) {
  part('job').hidden = !id;
  if (!id) return;
  const {job, reason, choice, tasks, runs, preemptions, time} = await get(`jobs/${id}/explanation`);
  part('job-title').textContent = `Job ${job.id}: ${job.name}`;
  const facts = [
    ['State', job.message ? `${job.state}: ${job.message}` : job.state],
    ['Instances', ['waiting', 'running', 'succeeded', 'failed'].map((state) => `${job.instances[state].toLocaleString()} ${state}`).join(', ')],
    ...preemptions.map((p) => ['Preemption', `job ${p.by} (${p.by_name}) stopped job ${p.victim} (${p.victim_name}) in ${p.cluster}, by ${p.reason}`]),
    ['Waits', reason && `${reason.rule}: ${reason.text}`],
    ['Starts', job.start_p90 && `likely in ${span(job.start_p50 - time)}, and at 90% within ${span(job.start_p90 - time)}`],
    ['Cluster', job.cluster && job.cluster + scores(choice)],
    ...tasks.slice(0, 10).map((task) => [`Task ${task.name}`, `${task.instances} × ${task.command.join(' ') || 'emulated'}`]),
    ...runs.map((run) => ['Run', `${runName(run)} ${run.result ?? 'runs'}; node ${run.node}${scores(run.choice)}`]),
  ];
  show('job-facts', facts.filter(([, text]) => text).flatMap(([term, text]) => [element('dt', [term]), element('dd', [text])]));
  show('log', [document.createTextNode(await endOfLog(id).catch((problem) => problem.message))]);
}

/** Each call supersedes any refresh that is still under way. @type {() => Promise<void>} */
async function refresh() {
  const own = ++turn;
  const given = fragment();
  if (given.has('token')) {  // take the token out of the address, and so out of the history
    sessionStorage.token = given.get('token');
    given.delete('token');
    history.replaceState(null, '', `#${given}`);
  }
  let problem = '';
  try {
    if (sessionStorage.token) {
      const filter = `limit=${PAGE}&state=${part('state').value}${before === null ? '' : `&before=${before}`}`;
      const [status, load] = await Promise.all([get(`status?${filter}`), get('load')]);
      const reasons = await reasonsFor(status.jobs);
      if (own !== turn) return;
      part('content').hidden = false;
      nextBefore = status.next_before;
      showFederation(status, load);
      showJobs(status.jobs, reasons, status.time);
      await showJob(Number(given.get('job')));
    }
  } catch (failure) {
    problem = failure instanceof TypeError ? 'The global agent does not answer. This is what it last said.' : failure.message;
  }
  Object.assign(part('problem'), {textContent: problem, hidden: problem === ''});
  part('login').hidden = Boolean(sessionStorage.token);
  if (!sessionStorage.token) part('content').hidden = true;
  else setTimeout(() => own === turn && refresh(), 2000);
}

/** @type {(from: ?number) => void} */
function turnPage(from) {
  before = from;
  refresh();
}

part('login').addEventListener('submit', (event) => {
  event.preventDefault();
  sessionStorage.token = part('token').value.trim();
  refresh();
});
part('state').addEventListener('change', () => turnPage(null));
part('newest').addEventListener('click', () => turnPage(null));
part('older').addEventListener('click', () => turnPage(nextBefore));
part('stream').addEventListener('change', refresh);
addEventListener('hashchange', () => refresh().then(() => part('job').scrollIntoView({block: 'nearest'})));
refresh();
