// This script shows the clusters, their load and the queues.

const JOB_STATES = ['queued', 'running', 'succeeded', 'failed', 'cancelled'];

/** The latest answer of /v1/status, without jobs, which the other parts of the page read too. @type {any} */
let federation = null;

/** A cluster is missed sooner here than the global agent gives up its session. @type {(cluster: any) => boolean} */
const isSilent = (cluster) => !cluster.connected || cluster.silent_for > 3;

/** @type {(cluster: any) => Content[]} */
function clusterRow(cluster) {
  /** @type {(amounts: Record<string, number>, resource: string) => string} */
  const amount = (amounts, resource) => rounded(inUnits(resource, amounts[resource]));
  /** @type {(resource: string) => Content} */
  const reserved = (resource) => cluster.capacity[resource] === 0 ? '' : element('span',
    [`${isSilent(cluster) ? '?' : amount(cluster.reserved, resource)} / ${amount(cluster.capacity, resource)}`], {class: 'amount'});
  const silence = element('span', [`${cluster.state.replace(/active|silent/, '')} silent for ${span(cluster.silent_for)}`.trim()], {class: 'silent'});
  const notes = [cluster.trouble, cluster.unmeasured && `${cluster.unmeasured}, so its CPU in use is what pods ask for`];
  return [cluster.name, isSilent(cluster) ? silence : stateWord(cluster.state), cluster.executor, cluster.nodes, cluster.jobs,
    reserved('cpu'), reserved('memory'), reserved('gpu'), ...(isSilent(cluster) ? ['?', '?'] : [cluster.load.toFixed(2), percent(cluster.usage.cpu)]),
    notes.filter(Boolean).join('; ')];
}

/** @type {() => void} */
function showOverview() {
  const {policy, fell_back: fellBack, clusters, queues} = federation;
  show('summary', `Policy ${policy}${fellBack ? ', whose model has failed: a heuristic decides' : ''}`);
  const rows = clusters.map(clusterRow);
  showTable('clusters', ['cluster', 'state', 'executor', 'nodes', 'jobs', 'cores reserved', 'GiB reserved', 'GPUs reserved', 'load',
    'CPU in use', rows.some((row) => row.at(-1)) ? 'note' : ''], rows);
  part('no-clusters').hidden = clusters.length > 0;
  showTable('queues', ['queue', 'weight', 'guarantee', 'quota', 'share', ...JOB_STATES], queues.map((queue) => [
    queueLink(queue.name), queue.weight, amountsText(queue.guarantee), amountsText(queue.quota), percent(queue.share),
    ...JOB_STATES.map((state) => queue[state].toLocaleString())]));
}

const refreshLoad = repeating(5000, async (isCurrent) => {
  if (part('overview').hidden) return;
  const load = await get('load');
  if (!isCurrent()) return;
  plot('reserved', load.times, load.clusters.map(({name, reserved}) => ({name, values: reserved})), {max: 1, ticks: {callback: percent}});
  plot('queued', load.times, [{name: 'queued', values: load.queued}], {suggestedMax: 5, ticks: {precision: 0}});
});
