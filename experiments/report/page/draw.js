// What all charts share: colours, marks, axes, tooltips, and the call of Chart.js.

/**
 * @typedef {{seconds: number, unit: string, unitSeconds: number}} TimeAxis
 * @typedef {{ctx: CanvasRenderingContext2D, chartArea: DOMRect, destroy: () => void,
 *            scales: Record<string, {getPixelForValue: (value: number) => number,
 *                                    getValueForPixel: (pixel: number) => number}>}} Drawn
 * @typedef {(chart: Drawn, x: number, down: number) => string} Describe Says what is at the value `x`, and at that
 *     share of the way down the chart.
 */

// The first are Okabe and Ito's palette, which colour-blind readers can tell apart. With 13 colours and 4 markers, no
// two of the first 52 series share both.
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#5d3a9b', '#444444', '#882255',
  '#999933', '#8c510a', '#1a237e', '#aaaaaa'];
const MARKERS = ['circle', 'rectRot', 'triangle', 'rect'];

/** @type {(index: number) => string} */
const colour = (index) => COLOURS[index % COLOURS.length];

/** @type {(index: number) => string} */
const marker = (index) => MARKERS[index % MARKERS.length];

/** Picks a unit that suits a time. @type {(seconds: number) => TimeAxis} */
function timeAxisOf(seconds) {
  if (seconds > 10 * 86400) return {seconds, unit: 'days', unitSeconds: 86400};
  if (seconds > 3 * 3600) return {seconds, unit: 'hours', unitSeconds: 3600};
  return seconds > 600 ? {seconds, unit: 'minutes', unitSeconds: 60} : {seconds, unit: 'seconds', unitSeconds: 1};
}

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

const tip = Object.assign(document.createElement('div'), {className: 'tip', role: 'tooltip', hidden: true});
document.body.append(tip);

/** For a chart that is painted, and has no points for Chart.js's tooltips. @type {(chart: Drawn, describe: Describe) => void} */
function addTooltip(chart, describe) {
  const {canvas} = chart.ctx;
  canvas.onmouseleave = () => { tip.hidden = true; };
  canvas.onmousemove = ({offsetX, offsetY, clientX, clientY}) => {
    const {left, right, top, bottom} = chart.chartArea;
    const isInside = offsetX >= left && offsetX <= right && offsetY >= top && offsetY < bottom;
    tip.textContent = isInside ? describe(chart, chart.scales.x.getValueForPixel(offsetX), (offsetY - top) / (bottom - top)) : '';
    tip.hidden = tip.textContent === '';
    tip.style.left = `${Math.max(0, Math.min(clientX + 12, window.innerWidth - 340))}px`;
    tip.style.top = `${clientY + 16}px`;
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {object[]} datasets
 * @param {object} scales
 * @param {{legend?: string, paint?: (chart: Drawn) => void, rows?: () => Rows, describe?: Describe}} extras `paint` draws
 *     over the grid, under the data. `rows` is what is saved as CSV, if that is more than the datasets' points.
 * @returns {Drawn}
 */
function draw(canvas, datasets, scales, {legend, paint, rows, describe} = {}) {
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
          display: legend !== undefined && datasets.length <= 32,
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
  const chart = new Chart(canvas, config());
  if (describe) addTooltip(chart, describe);
  return chart;
}

/** @type {(label: string, data: {x: number, y: number}[], index: number) => object} */
const line = (label, data, index) => ({
  label,
  data,
  showLine: true,
  pointRadius: 0,
  pointStyle: marker(index),
  borderWidth: 1.6,
  borderColor: colour(index),
  backgroundColor: colour(index),
  borderDash: index >= 8 ? [6, 3] : [],
});

