// This script shows the queue that is open: its guarantee and quota, what it uses, and its history.

/** @type {() => string} */
const chosenSpan = () => ([...part('span').options].some(({value}) => value === chosen('span')) ? chosen('span') : '3600');

/** @type {(queue: any) => void} */
function showQueueLimits({used, guarantee, quota}) {
  const resources = Object.keys({...used, ...guarantee, ...quota})
    .filter((each) => each === 'cpu' || used[each] > 0 || each in guarantee || each in quota);
  showTable('queue-limits', ['resource', 'in use', 'guarantee', 'borrowed', 'quota'], resources.map((resource) => {
    /** @type {(amount: number | undefined) => string} */
    const text = (amount) => (amount === undefined ? 'none' : rounded(inUnits(resource, amount)));
    const inUse = used[resource] ?? 0;
    return [unitOf(resource), text(inUse), text(guarantee[resource]),
      resource in guarantee ? text(Math.max(inUse - guarantee[resource], 0)) : '', text(quota[resource])];
  }));
}

/** The limits are today's. @type {(queue: any, history: any[]) => void} */
function plotQueue(queue, history) {
  const times = history.map((sample) => sample.time);
  for (const resource of ['cpu', 'memory', 'gpu']) {
    /** @type {Line[]} */
    const lines = [{name: 'in use', values: history.map((sample) => inUnits(resource, sample.used[resource]))}];
    for (const limit of ['guarantee', 'quota'].filter((each) => resource in queue[each]))
      lines.push({name: `${limit} now`, values: times.map(() => inUnits(resource, queue[limit][resource])), limit: true});
    part(`queue-${resource}`).closest('figure').hidden = resource !== 'cpu' && lines.length === 1 && !lines[0].values.some(Boolean);
    plot(`queue-${resource}`, times, lines, {suggestedMax: 1, grace: '5%'});
  }
  plot('queue-jobs', times, ['running', 'queued'].map((name) => ({name, values: history.map((sample) => sample[name])})),
    {suggestedMax: 5, ticks: {precision: 0}});
}

/** @type {(usage: any) => void} */
function showQueueUsage({from, usage}) {
  show('queue-usage-title', `Usage since ${moment(Date.parse(from) / 1000)}`);
  showTable('queue-usage', ['user', 'core-hours', 'GPU-hours', 'cost', 'jobs started', 'mean wait', 'lost core-hours'], usage.map((row) => [
    row.user || '(none)', rounded(row.core_hours), rounded(row.gpu_hours), row.cost.toFixed(2), row.jobs.toLocaleString(),
    row.mean_wait === null ? '' : span(row.mean_wait), rounded(row.lost_core_hours)]));
}

const refreshQueue = repeating(5000, async (isCurrent) => {
  const name = chosen('queue');
  if (name === '') return;
  const from = new Date(1000 * (federation.time - Number(chosenSpan()))).toISOString();
  const [found, usage] = await Promise.all([
    lookUp(`queues/${encodeURIComponent(name)}`, {span: chosenSpan()}),
    get('usage', {by: 'user', queue: name, from})]);
  if (!isCurrent()) return;
  show('queue-title', found ? `Queue ${name}` : `No such queue: ${name}`);
  part('queue-body').hidden = !found;
  if (!found) return;
  const {queue, history} = found;
  showFacts('queue-facts', [
    ['Jobs', JOB_STATES.map((state) => `${queue[state].toLocaleString()} ${state}`).join(', ')],
    ['Share', `${percent(queue.share)} of the federation, with weight ${queue.weight}`],
    ['Preemptible', queue.preemptible ? 'yes, unless a job says otherwise' : 'only the jobs that say so']]);
  showQueueLimits(queue);
  plotQueue(queue, history);
  showQueueUsage(usage);
});
