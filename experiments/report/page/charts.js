// The report's charts. `chart_json` in json.cpp writes the data that these types describe.

/**
 * @typedef {{mean: number, low: ?number, high: ?number}} Interval
 * @typedef {{policy: string, makespan: {over_bound: Interval}, mean_jct: {over_bound: Interval}}} Standing
 * @typedef {{utilization: number[], ready: number[], bands: string[]}} ClusterHistory
 * @typedef {[submit: number, start: number, end: number, cluster: number]} Lane
 * @typedef {{step: number, scarcest: string, clusters: ClusterHistory[], held: number[], percentiles: number[],
 *            lanes: Lane[], queues: {name: string, share: number[]}[]}} RunHistory
 * @typedef {{name: string, clusters: {name: string, nodes: number}[], histories: RunHistory[]}} Case
 * @typedef {{standings: Standing[], baseline: number, cases: Case[], plots: Plot[]}} Report
 * @typedef {{seconds: number, unit: string, unitSeconds: number}} TimeAxis
 * @typedef {{ctx: CanvasRenderingContext2D, chartArea: DOMRect, destroy: () => void,
 *            scales: Record<string, {getPixelForValue: (value: number) => number}>}} Drawn
 */

// After Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#5d3a9b', '#444444'];
const MARKERS = ['circle', 'rectRot', 'triangle', 'rect'];

/** @type {(index: number) => string} */
const colour = (index) => COLOURS[index % COLOURS.length];

/** @type {(text: string, options?: object) => object} */
const axis = (text, options = {}) => ({type: 'linear', title: {display: text !== '', text}, ...options});

/**
 * Ticks at 1, 2 and 5 times the powers of ten, or finer when the range is narrow.
 * @type {(text: string, min: number, max: number, suffix: string) => object}
 */
function logAxis(text, min, max, suffix) {
  const steps = max / min > 1000 ? [1] : max / min > 8 ? [1, 2, 5] : [1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
  /** @type {{value: number}[]} */
  const ticks = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); power++) {
    ticks.push(...steps.map((step) => ({value: step * 10 ** power})).filter((t) => t.value >= min && t.value <= max));
  }
  return axis(text, {
    type: 'logarithmic',
    min,
    max,
    afterBuildTicks: (/** @type {{ticks: object[]}} */ scale) => { scale.ticks = ticks; },
    ticks: {maxRotation: 0, callback: (/** @type {number} */ value) => value.toLocaleString('en') + suffix},
  });
}

/** @type {(time: TimeAxis) => object} */
const timeAxis = (time) => axis(`${time.unit} since the first submission`,
    {min: 0, max: time.seconds / time.unitSeconds, ticks: {maxRotation: 0, includeBounds: false}});

/**
 * @param {HTMLCanvasElement} canvas
 * @param {object[]} datasets
 * @param {object} scales
 * @param {{legend?: string, paint?: (chart: Drawn) => void, rows?: () => Rows}} extras `paint` draws over the grid,
 *     under the data. `rows` is what is saved as CSV, if that is more than the datasets' points.
 * @returns {Drawn}
 */
function draw(canvas, datasets, scales, {legend, paint, rows} = {}) {
  const wide = window.innerWidth > 700;
  /** @type {() => object} */
  const config = () => ({
    type: 'scatter',
    data: {datasets},
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: {mode: 'nearest', intersect: false},
      scales,
      plugins: {
        legend: {
          display: legend !== undefined && datasets.length <= 24,
          position: wide ? legend : 'top',
          labels: {usePointStyle: true, boxWidth: 7, boxHeight: 7},
        },
        tooltip: {
          callbacks: {
            label: (/** @type {{dataset: {label: string}, formattedValue: string}} */ item) =>
              `${item.dataset.label} ${item.formattedValue}`,
          },
        },
      },
    },
    plugins: paint ? [{id: 'paint', beforeDatasetsDraw: paint}] : [],
  });
  addSaveButtons(canvas, config, rows ?? (() => [
    ['series', scales.x.title.text, 'value', 'unit'],
    ...datasets.flatMap(({label, data, yAxisID}) => data.map(({x, y}) => [label, x, y, scales[yAxisID ?? 'y'].title.text])),
  ]));
  return new Chart(canvas, config());
}

/** @type {(label: string, data: {x: number, y: number}[], index: number) => object} */
const line = (label, data, index) => ({
  label,
  data,
  showLine: true,
  pointRadius: 0,
  borderWidth: 1.6,
  borderColor: colour(index),
  backgroundColor: colour(index),
  borderDash: index >= COLOURS.length ? [6, 3] : [],
});

/** @type {(canvas: HTMLCanvasElement, standings: Standing[]) => Drawn} */
function drawTradeoff(canvas, standings) {
  const points = standings.map((row) => ({x: row.makespan.over_bound, y: row.mean_jct.over_bound}));
  const datasets = standings.map((row, index) => ({
    label: row.policy,
    data: [{x: points[index].x.mean, y: points[index].y.mean}],
    backgroundColor: colour(index),
    borderColor: '#fff',
    pointStyle: MARKERS[(index + Math.floor(index / COLOURS.length)) % MARKERS.length],
    pointRadius: 8,
    pointHoverRadius: 9,
    clip: false,
  }));
  /** @type {(values: Interval[]) => number} An interval from two or three samples can be too wide to show whole. */
  const top = (values) => 1.08 * Math.max(1.2, ...values.map((v) => Math.min(v.high ?? v.mean, 1.5 * v.mean)));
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
    ['policy', 'makespan / bound', 'makespan low', 'makespan high', 'mean JCT / bound', 'mean JCT low', 'mean JCT high'],
    ...points.map(({x, y}, index) => [standings[index].policy, x.mean, x.low, x.high, y.mean, y.low, y.high]),
  ];
  return draw(canvas, datasets, {
    x: axis('makespan / lower bound', {min: 1, max: top(points.map((p) => p.x)), ticks: {includeBounds: false}}),
    y: logAxis('mean completion time / lower bound', 1, top(points.map((p) => p.y)), ''),
  }, {legend: 'right', paint, rows});
}

/** @type {(canvas: HTMLCanvasElement, input: Case, standings: Standing[]) => Drawn} */
function drawDistribution(canvas, input, standings) {
  const times = input.histories.flatMap((history) => history.percentiles).filter((time) => time > 0);
  const least = times.length > 0 ? Math.min(...times) : 1;
  const datasets = input.histories.map((history, index) =>
    line(standings[index].policy, history.percentiles.map((x, y) => ({x: Math.max(x, least), y})), index));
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

/** @type {(canvas: HTMLCanvasElement, input: Case, history: RunHistory, time: TimeAxis) => Drawn} */
function drawUtilization(canvas, input, history, time) {
  const datasets = history.clusters.map((cluster, index) =>
    line(input.clusters[index].name, overTime(cluster.utilization.map((share) => 100 * share), history, time), index));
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

/** @type {(canvas: HTMLCanvasElement, input: Case, history: RunHistory, time: TimeAxis, shown: RunHistory[]) => Drawn} */
function drawQueues(canvas, input, history, time, shown) {
  const datasets = history.clusters.map((cluster, index) =>
    line(input.clusters[index].name, overTime(cluster.ready, history, time), index));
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

/** @type {(canvas: HTMLCanvasElement, time: TimeAxis, label: string, rows: () => Rows, paint: (chart: Drawn) => void) => Drawn} */
const drawTimeline = (canvas, time, label, rows, paint) => draw(canvas, [],
    {x: timeAxis(time), y: axis(label, {ticks: {display: false}, grid: {display: false}, ...LEFT}), right: BLANK_RIGHT},
    {paint, rows});

/** A band has a letter from a to z for each step. @type {(band: string, column: number) => number} */
const shareAt = (band, column) => (band.charCodeAt(column) - 'a'.charCodeAt(0)) / 25;

/** @type {(canvas: HTMLCanvasElement, input: Case, history: RunHistory, time: TimeAxis) => Drawn} */
function drawNodes(canvas, input, history, time) {
  const gap = history.clusters.length > 12 ? 0 : 4;
  const bands = history.clusters.reduce((sum, cluster) => sum + cluster.bands.length, 0);
  /** @type {() => Rows} */
  const rows = () => [
    ['cluster', 'band', 'from (s)', 'until (s)', `reserved share of ${history.scarcest}`],
    ...history.clusters.flatMap((cluster, index) => cluster.bands.flatMap((band, number) => [...band].map((_, column) =>
      [input.clusters[index].name, number, column * history.step, (column + 1) * history.step, shareAt(band, column)]))),
  ];
  return drawTimeline(canvas, time, '', rows, ({ctx, scales, chartArea}) => {
    const height = (chartArea.height - gap * history.clusters.length) / bands;
    /** @type {(column: number) => number} */
    const left = (column) =>
      Math.round(Math.min(scales.x.getPixelForValue(column * history.step / time.unitSeconds), chartArea.right));
    let y = chartArea.top;
    ctx.save();
    ctx.textAlign = 'right';
    ctx.textBaseline = 'middle';
    history.clusters.forEach((cluster, index) => {
      ctx.fillStyle = colour(index);
      ctx.globalAlpha = 1;
      const tall = height * cluster.bands.length;
      if (tall >= 10) ctx.fillText(input.clusters[index].name.slice(0, 12), chartArea.left - 6, y + tall / 2, 64);
      for (const band of cluster.bands) {
        for (let column = 0; column < band.length; column++) {
          ctx.globalAlpha = shareAt(band, column);
          ctx.fillRect(left(column), Math.round(y), left(column + 1) - left(column), Math.round(y + height) - Math.round(y));
        }
        y += height;
      }
      y += gap;
    });
    ctx.restore();
  });
}

/** @type {(canvas: HTMLCanvasElement, input: Case, history: RunHistory, time: TimeAxis) => Drawn} */
function drawJobs(canvas, input, history, time) {
  const lanes = [...history.lanes].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  /** @type {() => Rows} */
  const rows = () => [
    ['submit (s)', 'start (s)', 'end (s)', 'cluster'],
    ...lanes.map(([submit, start, end, cluster]) => [submit, start, end, input.clusters[cluster].name]),
  ];
  return drawTimeline(canvas, time, 'jobs by submission, then start', rows, ({ctx, scales, chartArea}) => {
    const height = chartArea.height / lanes.length;
    lanes.forEach(([submit, start, end, cluster], row) => {
      const [from, begins, to] = [submit, start, end].map((at) => scales.x.getPixelForValue(at / time.unitSeconds));
      const y = chartArea.top + row * height;
      ctx.fillStyle = '#d5d9df';
      ctx.fillRect(from, y, begins - from, 0.8 * height);
      ctx.fillStyle = colour(cluster);
      ctx.fillRect(begins, y, Math.max(to - begins, 1.5), 0.8 * height);
    });
  });
}
