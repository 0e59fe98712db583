// This script lists the jobs that the search finds, a page at a time.

const PAGE = 50;

/** The page of jobs that the API last gave. @type {?{jobs: Job[], next_before: ?number}} */
let listed = null;

/** The ids below which the pages up to this one begin. @type {() => string[]} */
const pageStarts = () => chosen('before').split(',').filter((id) => /^\d{1,15}$/.test(id));

/** @type {() => string} */
const chosenState = () => (JOB_STATES.includes(chosen('state')) ? chosen('state') : '');

/** @type {() => string} */
function jobsTitle() {
  const page = pageStarts().length + 1;
  return [chosenState() ? `${chosenState()[0].toUpperCase()}${chosenState().slice(1)} jobs` : 'Jobs',
    chosen('queue') && ` of queue ${chosen('queue')}`, chosen('q') && ` that match “${chosen('q')}”`, page > 1 ? `, page ${page}` : ''].join('');
}

/** @type {() => void} */
function showJobs() {
  if (!listed) return;
  showTable('jobs', ['job', 'name', 'user', 'state', 'cluster', 'queue', 'waited', 'ran', 'note'], listed.jobs.map((job) => [
    element('a', [job.id], {'href': jobAddress(job.id), 'data-opens': 'job'}), job.name, job.user ?? '', jobState(job), job.cluster ?? '', job.queue,
    waited(job), ran(job), jobNote(job)]));
  showMessage('no-jobs', listed.jobs.length === 0 ? 'There are no such jobs.' : '');
}

/** @type {() => void} */
function showPages() {
  const starts = pageStarts();
  /** @type {(text: string, exists: boolean, before: string[]) => Node} */
  const link = (text, exists, before) =>
    element(exists ? 'a' : 'span', [text], {'data-key': text, ...(exists && {href: addressWith({before: before.join()})})});
  show('jobs-title', jobsTitle());
  show('pages', link('Newest', starts.length > 0, []), link('Newer', starts.length > 0, starts.slice(0, -1)),
    link('Older', listed.next_before !== null, [...starts, listed.next_before]));
}

const refreshJobs = repeating(2000, async (isCurrent) => {
  const page = await get('jobs', {limit: PAGE, q: chosen('q').slice(0, 200), state: chosenState(), queue: chosen('queue'), before: pageStarts().at(-1) ?? ''});
  if (!isCurrent()) return;
  const shown = waitingIds();
  listed = page;
  showPages();
  showJobs();
  if (waitingIds().some((id) => !shown.includes(id)) && !waitingIds().some((id) => waits.has(id))) refreshWaits();
});
