// This script follows the output of one instance of the open job.

/** The most of a log that is fetched at once, and the most that stays on the page. */
const TAIL_BYTES = 65536;
const MOST_CHARACTERS = 16 * TAIL_BYTES;

/** The instance to show unless the address names one. @type {?{task: string, instance: number, state?: string}} */
let usualRun = null;
/** The stream that the user has picked among an instance's tries; otherwise the latest is shown. */
let pickedStream = '';
/** What is on the page, and how far it has been read. @type {?{key: string, offset: number, decoder: TextDecoder, isCut: boolean}} */
let shownLog = null;

/** @type {() => void} */
function clearOutput() {
  usualRun = shownLog = null;
  pickedStream = '';
  part('log').replaceChildren();
  part('log-note').replaceChildren();
}

/** An instance that has failed comes first. Otherwise the first choice stays. @type {() => {task: string, instance: number}} */
function runToShow() {
  const {job, explanation: {runs, tasks}} = openJob;
  const failed = (job.state === 'failed' || job.instances.failed > 0) && runs.find((run) => run.state === 'failed');
  if (failed && (usualRun?.state !== 'failed' || job.state === 'failed')) usualRun = failed;
  if (runs.length > 0) usualRun ??= {task: runs[0].task, instance: runs[0].instance};
  const usual = usualRun ?? {task: tasks[0].name, instance: 0};
  return /^\d{1,6}$/.test(chosen('instance')) ? {task: chosen('task') || usual.task, instance: Number(chosen('instance'))} : usual;
}

/** @type {(task: string, instance: number) => void} */
function showOutputChoice(task, instance) {
  const {tasks} = openJob.explanation;
  if (part('task').length === 0) part('task').append(...tasks.map(({name}) => element('option', [name], {value: name})));
  part('task').value = task;
  part('instance').max = (tasks.find(({name}) => name === task)?.instances ?? 1) - 1;
  if (document.activeElement !== part('instance')) part('instance').value = instance;
}

/** The view stays at the end, unless the user has scrolled up or is selecting. @type {(text: string) => void} */
function appendToLog(text) {
  const log = part('log');
  const follows = log.scrollHeight - log.scrollTop - log.clientHeight < 24 && (getSelection().isCollapsed || !isHeld(log));
  log.append(text.replace(/\x1b\[[0-9;?]*[A-Za-z]/g, '').replace(/\r(?!\n)/g, '\n'));
  if (!follows) return;
  while (log.textContent.length > MOST_CHARACTERS) {
    log.firstChild.remove();
    shownLog.isCut = true;
  }
  log.scrollTop = log.scrollHeight;
}

/** @type {(job: Job, stream: {stream: string, bytes: number}, isCurrent: () => boolean) => Promise<void>} */
async function readLog(job, stream, isCurrent) {
  const key = `${job.started} ${stream.stream}`;  // a job that starts over has new logs with the same names
  if (shownLog?.key !== key || stream.bytes < shownLog.offset) {
    shownLog = {key, offset: 0, decoder: new TextDecoder(), isCut: false};
    part('log').replaceChildren();
  }
  if (stream.bytes === shownLog.offset) return;
  const offset = Math.max(shownLog.offset, stream.bytes - TAIL_BYTES);
  const bytes = await (await request(`jobs/${job.id}/logs/${stream.stream}?offset=${offset}`)).arrayBuffer();
  if (!isCurrent()) return;
  const skips = offset > shownLog.offset;
  shownLog.isCut ||= skips;
  shownLog.offset = offset + bytes.byteLength;
  appendToLog((skips ? '\n[…]\n' : '') + shownLog.decoder.decode(bytes, {stream: true}));
}

/** Returns a note on what is shown. @type {(isCurrent: () => boolean) => Promise<string>} */
async function showOutput(isCurrent) {
  const {task, instance} = runToShow();
  showOutputChoice(task, instance);
  const {job, streams} = await get(`jobs/${openJob.job.id}/logs`, {task, instance});
  if (!isCurrent()) return '';
  const stream = streams.find((each) => each.stream === pickedStream) ?? streams.at(-1);
  /** @type {(each: {stream: string}) => string} */
  const labelOf = (each) => each.stream.split('.').slice(2).join(', part ');
  show('stream', ...streams.map((each) => element('option', [labelOf(each)], {'value': each.stream, 'data-key': each.stream})));
  part('stream').parentNode.hidden = !stream;
  if (!stream) {
    shownLog = null;
    part('log').replaceChildren();
    return `Instance ${instance} of task ${task} has no output${job.ended === null ? ' yet' : ''}.`;
  }
  part('stream').value = stream.stream;
  await readLog(job, stream, isCurrent);
  if (stream.bytes === 0) return 'It has written nothing.';
  return shownLog?.isCut ? `Some is left out here. All of it: fedsched logs ${job.id} --instance ${instance}` : '';
}

const refreshOutput = repeating(1000, async (isCurrent) => {
  if (!openJob?.explanation) return;
  const note = await showOutput(isCurrent).catch((failure) => `The output cannot be read: ${failure.message}.`);
  if (isCurrent()) show('log-note', note);
});
