// The report's charts. `chart_json` in json.cpp writes the data that these types describe.

/**
 * @typedef {{mean: number, low: ?number, high: ?number}} Interval
 * @typedef {{over_bound: Interval, over_baseline: Interval}} Ratios
 * @typedef {{label: string, makespan: Ratios, mean_jct: Ratios}} Standing
 * @typedef {{name: string, utilization: number[], ready: number[], bands: string[]}} ClusterHistory
 * @typedef {[submit: number, start: number, end: number, cluster: number, name: string, isLast: boolean]} Lane
 * @typedef {{step: number, scarcest: string, clusters: ClusterHistory[], held: number[], percentiles: number[],
 *            lanes: Lane[], jobs: number, last_jobs: Rows, by_cluster: Rows,
 *            queues: {name: string, share: number[]}[]}} RunHistory
 * @typedef {{name: string, histories: RunHistory[]}} Case
 * @typedef {{standings: Standing[], baseline: number, ranking: number[], shares_bounds: boolean, cases: Case[], plots: Plot[]}} Report
 */

/** @type {(canvas: HTMLCanvasElement, report: Report) => Drawn} */
function drawTradeoff(canvas, {standings, shares_bounds: sharesBounds}) {
  const [ratio, unit] = sharesBounds ? ['over_bound', 'lower bound'] : ['over_baseline', 'baseline'];
  /** @type {{x: Interval, y: Interval}[]} */
  const points = standings.map((row) => ({x: row.makespan[ratio], y: row.mean_jct[ratio]}));
  const datasets = standings.map((row, index) => ({
    label: row.label,
    data: [{x: points[index].x.mean, y: points[index].y.mean}],
    backgroundColor: colour(index),
    borderColor: '#fff',
    pointStyle: marker(index),
    pointRadius: 8,
    pointHoverRadius: 9,
    clip: false,
  }));
  /** @type {(values: Interval[]) => number} An interval from two or three samples can be too wide to show whole. */
  const top = (values) => 1.08 * Math.max(1.2, ...values.map((v) => Math.min(v.high ?? v.mean, 1.5 * v.mean)));
  /** @type {(values: Interval[]) => number} */
  const bottom = (values) => sharesBounds ? 1 : 0.9 * Math.min(...values.map((v) => v.mean));
  /** @type {(chart: Drawn) => void} */
  const paint = ({ctx, scales, chartArea}) => {
    ctx.save();
    ctx.beginPath();
    ctx.rect(chartArea.left, chartArea.top, chartArea.width, chartArea.height);
    ctx.clip();
    points.forEach(({x, y}, index) => {
      ctx.strokeStyle = colour(index);
      ctx.beginPath();
      ctx.moveTo(scales.x.getPixelForValue(x.low ?? x.mean), scales.y.getPixelForValue(y.mean));
      ctx.lineTo(scales.x.getPixelForValue(x.high ?? x.mean), scales.y.getPixelForValue(y.mean));
      ctx.moveTo(scales.x.getPixelForValue(x.mean), scales.y.getPixelForValue(y.low ?? y.mean));
      ctx.lineTo(scales.x.getPixelForValue(x.mean), scales.y.getPixelForValue(y.high ?? y.mean));
      ctx.stroke();
    });
    ctx.restore();
  };
  /** @type {() => Rows} */
  const rows = () => [
    ['policy', `makespan / ${sharesBounds ? 'bound' : unit}`, 'makespan low', 'makespan high',
      `mean JCT / ${sharesBounds ? 'bound' : unit}`, 'mean JCT low', 'mean JCT high'],
    ...points.map(({x, y}, index) => [standings[index].label, x.mean, x.low, x.high, y.mean, y.low, y.high]),
  ];
  const [xs, ys] = [points.map((p) => p.x), points.map((p) => p.y)];
  return draw(canvas, datasets, {
    x: axis(`makespan / ${unit}`, {min: bottom(xs), max: top(xs), ticks: {includeBounds: false}}),
    y: logAxis(`mean completion time / ${unit}`, bottom(ys), top(ys), ''),
  }, {legend: 'right', paint, rows});
}

/** @type {(canvas: HTMLCanvasElement, input: Case, standings: Standing[]) => Drawn} */
function drawDistribution(canvas, input, standings) {
  const times = input.histories.flatMap((history) => history.percentiles).filter((time) => time > 0);
  const least = times.length > 0 ? Math.min(...times) : 1;
  const datasets = input.histories.map((history, index) =>
    line(standings[index].label, history.percentiles.map((x, y) => ({x: Math.max(x, least), y})), index));
  return draw(canvas, datasets, {
    x: logAxis('completion time', least / 1.1, 1.1 * Math.max(least, ...times), ' s'),
    y: axis('% of jobs', {min: 0, max: 100}),
  }, {legend: 'right'});
}

/** @type {(values: number[], history: RunHistory, time: TimeAxis) => {x: number, y: number}[]} */
const overTime = (values, history, time) => values.map((y, i) => ({x: (i + 0.5) * history.step / time.unitSeconds, y}));

/** Equal margins line a run's charts up under each other. @type {(width: number) => object} */
const margin = (width) => ({afterFit: (/** @type {{width: number}} */ scale) => { scale.width = width; }});
const LEFT = margin(72);
const RIGHT = {position: 'right', grid: {display: false}, ...margin(56)};
const BLANK_RIGHT = axis('', {...RIGHT, ticks: {display: false}});

/** @type {(canvas: HTMLCanvasElement, history: RunHistory, time: TimeAxis) => Drawn} */
function drawUtilization(canvas, history, time) {
  const datasets = history.clusters.map((cluster, index) =>
    line(cluster.name, overTime(cluster.utilization.map((share) => 100 * share), history, time), index));
  return draw(canvas, datasets,
      {x: timeAxis(time), y: axis('% reserved', {min: 0, max: 100, ...LEFT}), right: BLANK_RIGHT}, {legend: 'top'});
}

/** @type {(canvas: HTMLCanvasElement, history: RunHistory, time: TimeAxis) => Drawn} */
function drawShares(canvas, history, time) {
  const datasets = history.queues.map(({name, share}, index) =>
    line(name, overTime(share.map((value) => 100 * value), history, time), index));
  return draw(canvas, datasets,
      {x: timeAxis(time), y: axis('% reserved', {min: 0, max: 100, ...LEFT}), right: BLANK_RIGHT}, {legend: 'top'});
}

/** @type {(canvas: HTMLCanvasElement, history: RunHistory, time: TimeAxis, shown: RunHistory[]) => Drawn} */
function drawQueues(canvas, history, time, shown) {
  const datasets = history.clusters.map((cluster, index) =>
    line(cluster.name, overTime(cluster.ready, history, time), index));
  datasets.push({
    ...line('held back', overTime(history.held, history, time), 0),
    borderColor: '#000',
    backgroundColor: '#000',
    borderDash: [2, 2],
    yAxisID: 'right',
  });
  /** @type {(series: number[][]) => object} */
  const range = (series) => ({
    min: 0,
    suggestedMax: Math.max(1, ...series.map((values) => Math.max(0, ...values))),
    ticks: {format: {notation: 'compact'}},
  });
  return draw(canvas, datasets, {
    x: timeAxis(time),
    y: axis('instances', {...range(shown.flatMap((h) => h.clusters.map((cluster) => cluster.ready))), ...LEFT}),
    right: axis('jobs held back', {...range(shown.map((h) => h.held)), ...RIGHT}),
  }, {legend: 'top'});
}
