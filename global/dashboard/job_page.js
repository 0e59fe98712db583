// This script shows the job that is open, and cancels it.

/** @typedef {{meaning: string, scores: {name: string, score: number}[]}} Choice */

/** Its `explanation` comes later, since that may need its cluster. @type {?{job: Job, explanation: any}} */
let openJob = null;

/** @type {(choice: ?Choice) => string} */
const scores = (choice) =>
  choice ? ` (${choice.meaning}: ${choice.scores.map((each) => `${each.name} ${Number(each.score.toPrecision(3))}`).join(', ')})` : '';

/** @type {(job: Job) => boolean} */
const mayCancel = (job) => caller.role === 'admin' || (caller.role === 'user' && caller.queues.includes(job.queue));

/** @type {(job: Job, explanation: any) => [string, ?Content][]} */
function jobFacts(job, explanation) {
  const counts = ['waiting', 'running', 'succeeded', 'failed'].map((state) => `${job.instances[state].toLocaleString()} ${state}`);
  const note = jobNote(job);
  return [
    ['State', jobState(job)],
    [job.state === 'queued' ? 'Why it waits' : 'Note', note],
    ['Earlier', job.ended === null && note !== job.message && job.message],
    ['Part of it waits', job.state === 'running' && !silentClusterOf(job) && explanation?.reason?.summary],
    ['Instances', `${job.instances.total.toLocaleString()} in all: ${counts.join(', ')}`],
    ['Queue', element('span', [queueLink(job.queue), `, with priority ${job.priority}${job.user ? `, for user ${job.user}` : ''}`])],
    ['Cluster', job.cluster],
    ['Submitted', `${moment(job.submitted)}; waited ${waited(job)}`],
    ['Started', job.started && `${moment(job.started)}; ran ${ran(job)}${job.starts > 1 ? `; has started ${job.starts} times` : ''}`],
    ['Ended', job.ended && moment(job.ended)],
  ];
}

/** @type {(job: Job, explanation: any) => [string, ?Content][]} */
function jobDetails(job, {reason, choice, tasks, runs, preemptions}) {
  return [
    ['Reason in full', reason?.text],
    ['Cluster', job.cluster && job.cluster + scores(choice)],
    ...tasks.slice(0, 10).map((task) => [`Task ${task.name}`, [task.instances, task.command.join(' ')].filter(Boolean).join(' × ')]),
    ...runs.map((run) => ['Run', `task ${run.task}, instance ${run.instance}, try ${run.try} ${run.result ?? 'runs'}; node ${run.node}${scores(run.choice)}`]),
    ...preemptions.map((each) => ['Preemption',
      `job ${each.by} (${each.by_name}) stopped job ${each.victim} (${each.victim_name}) in ${each.cluster}, by ${each.reason}`]),
  ];
}

/** @type {() => void} */
function showJob() {
  if (!openJob) return;
  const {job, explanation} = openJob;
  show('job-title', `Job ${job.id}: ${job.name}`);
  part('cancel').hidden = job.ended !== null || job.cancelling || !mayCancel(job);
  showFacts('job-facts', jobFacts(job, explanation));
  part('output').hidden = !explanation;
  if (explanation) showFacts('job-details', jobDetails(job, explanation));
}

/** Takes all of a job off the page. @type {(title: string) => void} */
function clearJob(title) {
  openJob = null;
  part('job-title').textContent = title;
  part('cancel').hidden = part('output').hidden = true;
  for (const id of ['job-facts', 'job-details', 'task', 'stream']) part(id).replaceChildren();
  showMessage('job-problem', '');
  clearOutput();
}

const refreshJob = repeating(2000, async (isCurrent) => {
  const id = chosen('job');
  if (id === '') return;
  const job = /^\d{1,15}$/.test(id) && await lookUp(`jobs/${id}`);
  if (!isCurrent()) return;
  if (!job) return part('job-title').textContent.startsWith('No such job') ? undefined : clearJob(`No such job: ${id}`);
  const isNew = openJob === null;
  openJob = {job, explanation: openJob?.explanation};
  showJob();
  if (isNew) refreshWaits();
  const explanation = await get(`jobs/${id}/explanation`, {forecast: false});
  if (!isCurrent()) return;
  const isFirst = !openJob.explanation;
  openJob = {job: explanation.job, explanation};
  showJob();
  if (isFirst) refreshOutput();
});

/** @type {() => Promise<void>} */
async function cancelJob() {
  const {id, name} = openJob.job;
  if (!confirm(`Cancel job ${id} (${name})? All its instances are stopped.`)) return;
  const problem = await request(`jobs/${id}/cancel`, 'POST').then(() => '', (failure) => `The cancellation was not confirmed: ${failure.message}.`);
  showMessage('job-problem', problem);
  part('job-title').focus();
  refreshJob();
  refreshJobs();
}
