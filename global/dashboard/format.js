// These functions put the API's numbers into words. Times are seconds since 1970, by the global agent's clock.

const GIB = 2 ** 30;

/** @type {(seconds: number) => string} */
function span(seconds) {
  if (seconds < 100) return `${Math.max(seconds, 0).toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 6000) return `${(seconds / 60).toFixed(0)} min`;
  return seconds < 172800 ? `${(seconds / 3600).toFixed(1)} h` : `${(seconds / 86400).toFixed(1)} days`;
}

/** @type {(time: number) => string} */
const moment = (time) => new Date(1000 * time).toLocaleString();

/** @type {(share: number) => string} */
const percent = (share) => `${Math.round(100 * share)}%`;

/** @type {(number: number) => string} */
const rounded = (number) => number.toLocaleString(undefined, {maximumFractionDigits: number < 0.1 ? 3 : number < 1 ? 2 : 1});

/** An amount as a number of its usual unit. @type {(resource: string, amount: number) => number} */
const inUnits = (resource, amount) => (resource === 'memory' || resource === 'ephemeral-storage' ? amount / GIB : amount);

/** @type {(resource: string) => string} */
const unitOf = (resource) =>
  ({'cpu': 'cores', 'memory': 'GiB of memory', 'gpu': 'GPUs', 'ephemeral-storage': 'GiB of storage'})[resource] ?? resource;

/** Such as "4 cores, 2 GPUs". @type {(amounts: Record<string, number>) => string} */
const amountsText = (amounts) => Object.entries(amounts)
  .map(([resource, amount]) => `${rounded(inUnits(resource, amount))} ${unitOf(resource)}`.replace(/^(1 (core|GPU))s$/, '$1'))
  .join(', ');

/** @type {(word: string) => Node} */
const stateWord = (word) => element('span', [word], {class: word});
