// The two timelines of a run: its nodes, and its jobs.

/** @type {(canvas: HTMLCanvasElement, time: TimeAxis, label: string, extras: object) => Drawn} */
const drawTimeline = (canvas, time, label, extras) => draw(canvas, [],
    {x: timeAxis(time), y: axis(label, {ticks: {display: false}, grid: {display: false}, ...LEFT}), right: BLANK_RIGHT},
    extras);

/** @type {(seconds: number) => string} */
function describeTime(seconds) {
  const {unit, unitSeconds} = timeAxisOf(seconds);
  return `${(seconds / unitSeconds).toFixed(1)} ${unit}`;
}

/** Writes a name on a white ground, from `x` on or up to it. @type {(chart: Drawn, text: string, x: number, y: number, endsThere?: boolean) => void} */
function paintName({ctx, chartArea}, text, x, y, endsThere = false) {
  ctx.save();
  ctx.font = '11px sans-serif';
  const width = ctx.measureText(text).width + 6;
  const left = Math.max(chartArea.left, endsThere ? x - width : x);
  ctx.globalAlpha = 0.85;
  ctx.fillStyle = '#fff';
  ctx.fillRect(left, y - 6.5, width, 13);
  ctx.globalAlpha = 1;
  ctx.fillStyle = '#1c2430';
  ctx.textAlign = 'left';
  ctx.textBaseline = 'middle';
  ctx.fillText(text, left + 3, y);
  ctx.restore();
}

/** A band has a letter from a to z for each step. @type {(band: string, column: number) => number} */
const shareAt = (band, column) => (band.charCodeAt(column) - 'a'.charCodeAt(0)) / 25;

/** @type {(canvas: HTMLCanvasElement, history: RunHistory, time: TimeAxis) => Drawn} */
function drawNodes(canvas, history, time) {
  const bands = history.clusters.flatMap(({name, bands: own}, cluster) =>
    own.map((shades, number) => ({name, cluster, number, shades, count: own.length})));
  /** @type {() => Rows} */
  const rows = () => [
    ['cluster', 'band', 'from (s)', 'until (s)', `reserved share of ${history.scarcest}`],
    ...bands.flatMap(({name, number, shades}) => [...shades].map((_, column) =>
      [name, number, column * history.step, (column + 1) * history.step, shareAt(shades, column)])),
  ];
  /** @type {(chart: Drawn) => void} */
  const paint = (chart) => {
    const {ctx, scales, chartArea} = chart;
    const height = chartArea.height / bands.length;
    /** @type {(column: number) => number} */
    const left = (column) =>
      Math.round(Math.min(scales.x.getPixelForValue(column * history.step / time.unitSeconds), chartArea.right));
    /** @type {(row: number) => number} */
    const top = (row) => Math.round(chartArea.top + row * height);
    ctx.save();
    bands.forEach(({cluster, shades}, row) => {
      ctx.fillStyle = colour(cluster);
      for (let column = 0; column < shades.length; column++) {
        ctx.globalAlpha = shareAt(shades, column);
        ctx.fillRect(left(column), top(row), left(column + 1) - left(column), top(row + 1) - top(row));
      }
    });
    ctx.restore();
    bands.forEach(({name, number, count}, row) => {
      if (number === 0 && count * height >= 13) paintName(chart, name, chartArea.left, top(row) + 7);
    });
  };
  /** @type {Describe} */
  const describe = (_, x, down) => {
    const {name, number, count, shades} = bands[Math.floor(down * bands.length)];
    const share = shareAt(shades, Math.floor(x * time.unitSeconds / history.step)) || 0;
    return `${name}, band ${number + 1} of ${count}\n` +
        `${Math.round(100 * share)}% of the ${history.scarcest} is reserved after ${describeTime(x * time.unitSeconds)}`;
  };
  return drawTimeline(canvas, time, 'nodes by cluster', {paint, rows, describe});
}

/** @type {(canvas: HTMLCanvasElement, history: RunHistory, time: TimeAxis) => Drawn} */
function drawJobs(canvas, history, time) {
  // The jobs that ended last come at the bottom, with enough height for their names.
  const lanes = [...history.lanes].sort((a, b) => a[5] - b[5] || (a[5] ? a[2] - b[2] : a[0] - b[0] || a[1] - b[1]));
  const weights = lanes.map(([, , , , , isLast]) => isLast ? Math.max(1, lanes.length / 16) : 1);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let above = 0;
  const tops = weights.map((weight) => ((above += weight) - weight) / total);
  /** @type {() => Rows} */
  const rows = () => [
    ['submit (s)', 'start (s)', 'end (s)', 'cluster', 'job'],
    ...lanes.map(([submit, start, end, cluster, name]) => [submit, start, end, history.clusters[cluster].name, name]),
  ];
  /** @type {(chart: Drawn) => void} */
  const paint = (chart) => {
    const {ctx, scales, chartArea} = chart;
    lanes.forEach(([submit, start, end, cluster, name], row) => {
      const [from, begins, to] = [submit, start, end].map((at) => scales.x.getPixelForValue(at / time.unitSeconds));
      const y = chartArea.top + tops[row] * chartArea.height;
      const height = weights[row] / total * chartArea.height;
      ctx.fillStyle = '#d5d9df';
      ctx.fillRect(from, y, begins - from, 0.8 * height);
      ctx.fillStyle = colour(cluster);
      ctx.fillRect(begins, y, Math.max(to - begins, 1.5), 0.8 * height);
      if (height >= 13) paintName(chart, name, from, y + 0.4 * height, true);
    });
  };
  /** @type {Describe} */
  const describe = (_, __, down) => {
    const lane = lanes[tops.findLastIndex((top) => top <= down)];
    if (!lane) return '';
    const [submit, start, end, cluster, name] = lane;
    return `${name}, in ${history.clusters[cluster].name}\nsubmitted after ${describeTime(submit)}\n` +
        `waited ${describeTime(start - submit)}, ran ${describeTime(end - start)}`;
  };
  return drawTimeline(canvas, time, 'jobs by submission', {paint, rows, describe});
}
