// This script follows the output of one instance of the open job.

/** The most of a log that is fetched at once, and the most that stays on the page. */
const TAIL_BYTES = 65536;
const MOST_CHARACTERS = 16 * TAIL_BYTES;

/** The instance to show unless the address names one. @type {?{task: string, instance: number}} */
let usualRun = null;
/** The stream that the user has picked among an instance's tries; otherwise the latest is shown. */
let pickedStream = '';
/** What is on the page, and how far it has been read. @type {?{key: string, offset: number, decoder: TextDecoder, isCut: boolean}} */
let shownLog = null;

/** Where the log was last scrolled to, and whether the user has left its end. */
const logScroll = {top: 0, isAway: false};

/** @type {() => void} */
function clearLog() {
  shownLog = null;
  Object.assign(logScroll, {top: 0, isAway: false});
  part('log').replaceChildren();
}

/** @type {() => void} */
function clearOutput() {
  clearLog();
  usualRun = null;
  pickedStream = '';
  part('log-note').replaceChildren();
}

/** Whether the user has scrolled up in the log, or is selecting in it. @type {() => boolean} */
const isReading = () => logScroll.isAway || (!getSelection().isCollapsed && isHeld(part('log')));

/** An instance that has failed comes first, and then one that runs. @type {() => {task: string, instance: number}} */
function runToShow() {
  const {job, explanation: {runs, tasks}} = openJob;
  const failed = (job.state === 'failed' || job.instances.failed > 0) && runs.find((run) => run.state === 'failed');
  const running = runs.filter((run) => run.state === 'running');
  const same = running.find((run) => run.task === usualRun?.task && run.instance === usualRun.instance);
  if (!usualRun || !isReading()) usualRun = failed || same || running[0] || usualRun || runs[0];
  const usual = usualRun ?? {task: tasks[0].name, instance: 0};
  return /^\d{1,6}$/.test(chosen('instance')) ? {task: chosen('task') || usual.task, instance: Number(chosen('instance'))} : usual;
}

/** Only scrolling up leaves the log's end; a change of its size does not. @type {() => void} */
function noteScroll() {
  const {scrollTop, scrollHeight, clientHeight} = part('log');
  logScroll.isAway = scrollHeight - scrollTop - clientHeight > 8 && (logScroll.isAway || scrollTop < logScroll.top);
  logScroll.top = scrollTop;
}

/** @type {(task: string, instance: number) => void} */
function showOutputChoice(task, instance) {
  const {tasks} = openJob.explanation;
  if (part('task').length === 0) part('task').append(...tasks.map(({name}) => element('option', [name], {value: name})));
  part('task').value = task;
  part('instance').max = (tasks.find(({name}) => name === task)?.instances ?? 1) - 1;
  if (document.activeElement !== part('instance')) part('instance').value = instance;
}

/** The view stays at the end, unless the user is reading. @type {(text: string) => void} */
function appendToLog(text) {
  const log = part('log');
  noteScroll();
  log.append(text.replace(/\x1b\[[0-9;?]*[A-Za-z]/g, '').replace(/\r(?!\n)/g, '\n'));
  if (isReading()) return;
  while (log.textContent.length > MOST_CHARACTERS) {
    log.firstChild.remove();
    shownLog.isCut = true;
  }
  log.scrollTop = log.scrollHeight;
  noteScroll();
}

/** @type {(job: Job, stream: {stream: string, bytes: number}, isCurrent: () => boolean) => Promise<void>} */
async function readLog(job, stream, isCurrent) {
  const key = `${job.started} ${stream.stream}`;  // a job that starts over has new logs with the same names
  if (shownLog?.key !== key || stream.bytes < shownLog.offset) {
    clearLog();
    shownLog = {key, offset: 0, decoder: new TextDecoder(), isCut: false};
  }
  if (stream.bytes === shownLog.offset || (isReading() && part('log').textContent.length > MOST_CHARACTERS)) return;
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
  const wanted = pickedStream || (isReading() && shownLog?.key.split(' ')[1]);
  const stream = streams.find((each) => each.stream === wanted) ?? streams.at(-1);
  /** @type {(each: {stream: string}) => string} */
  const labelOf = (each) => each.stream.split('.').slice(2).join(', part ');
  show('stream', ...streams.map((each) => element('option', [labelOf(each)], {'value': each.stream, 'data-key': each.stream})));
  part('stream').parentNode.hidden = !stream;
  if (!stream) {
    clearLog();
    return `Instance ${instance} of task ${task} has no output${job.ended === null ? ' yet' : ''}.`;
  }
  part('stream').value = stream.stream;
  await readLog(job, stream, isCurrent);
  if (stream.bytes === 0) return 'It has written nothing.';
  return shownLog?.isCut ? `Some is left out here. All of it: fedsched logs ${job.id} --task ${task} --instance ${instance}` : '';
}

const refreshOutput = repeating(1000, async (isCurrent) => {
  if (!openJob?.explanation) return;
  const note = await showOutput(isCurrent).catch((failure) => `The output cannot be read: ${failure.message}.`);
  if (isCurrent()) show('log-note', note);
});
