// This script says how a job stands: why it waits, when it will start, and whether its cluster is silent.

/** The latest answers of /v1/waits, by job. @type {Map<number, {job: Job, reason: ?{summary: string, text: string}}>} */
let waits = new Map();

/** The silent cluster that has an unfinished job, if there is one. @type {(job: Job) => any} */
const silentClusterOf = (job) =>
  job.ended === null && federation.clusters.find((each) => isSilent(each) && `|${job.cluster ?? ''}|`.includes(`|${each.name}|`));

/** @type {(job: Job) => Node} */
const jobState = (job) => stateWord(job.cancelling ? 'cancelling' : silentClusterOf(job) ? 'unknown' : job.state);

/** @type {(job: Job) => string} */
const waited = (job) => span((job.started ?? job.ended ?? federation.time) - job.submitted);

/** @type {(job: Job) => string} */
const ran = (job) => (job.started === null ? '' : silentClusterOf(job) ? '?' : span((job.ended ?? federation.time) - job.started));

/** @type {(job: Job) => string} */
function expectedStart({start_p50: likely, start_p90: bound}) {
  if (likely === null) return 'No start can be expected until that changes.';
  const latest = bound !== null && bound - federation.time >= 1 ? `, and nine times in ten within ${span(bound - federation.time)}` : '';
  return `Expected to start ${likely - federation.time < 1 ? 'any moment' : `in ${span(likely - federation.time)}`}${latest}.`;
}

/** @type {(job: Job) => Content} */
function jobNote(job) {
  const silent = silentClusterOf(job);
  const outlook = job.cancelling ? 'The job is cancelled as soon as it is back.' : `The job was ${job.state} there when it was last heard.`;
  if (silent) return `Cluster ${silent.name} has been silent for ${span(silent.silent_for)}. ${outlook}`;
  if (job.state !== 'queued' || job.cancelling) return job.message;
  const wait = waits.get(job.id);
  if (!wait) return 'Finding out why it waits…';
  return element('div', [
    element('div', [wait.reason?.summary ?? 'Its cluster is about to start it.'], {title: wait.reason?.text ?? ''}),
    element('div', [expectedStart(wait.job)], {class: 'start'})]);
}

/** The queued jobs on the page. @type {() => number[]} */
const waitingIds = () => [...listed?.jobs ?? [], openJob?.job].filter((job) => job?.state === 'queued').map((job) => job.id);

const refreshWaits = repeating(2000, async (isCurrent) => {
  const ids = waitingIds();
  if (ids.length === 0) return;
  const answer = await get('waits', {ids: ids.join()});
  if (!isCurrent()) return;
  waits = new Map(answer.waits.map((wait) => [wait.job.id, wait]));
  showJobs();
  showJob();
});
