// This script draws lines over time with Chart.js.

/** A `limit` is drawn dashed. @typedef {{name: string, values: (?number)[], limit?: boolean}} Line */

const PALETTE = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#5d3a9b', '#444444'];

/** By their canvases' ids. @type {Record<string, Chart>} */
const charts = {};

/** @type {(id: string, times: number[], lines: Line[], yAxis: object) => void} */
function plot(id, times, lines, yAxis) {
  charts[id] ??= new Chart(part(id), {type: 'line', options: {
    animation: false, maintainAspectRatio: false, interaction: {mode: 'index', intersect: false},
    scales: {x: {ticks: {maxTicksLimit: 4, maxRotation: 0}}, y: {min: 0, ...yAxis}},
  }});
  const chart = charts[id];
  const length = times.at(-1) - times[0];
  /** @type {Intl.DateTimeFormatOptions} */
  const format = {hour: '2-digit', minute: '2-digit', ...(length > 7200 && {weekday: 'short'}), ...(length < 600 && {second: '2-digit'})};
  const clock = new Intl.DateTimeFormat(undefined, format);
  chart.data.labels = times.map((time) => clock.format(1000 * time));
  chart.data.datasets.length = Math.min(chart.data.datasets.length, lines.length);
  lines.forEach(({name, values, limit}, i) => {
    const colour = PALETTE[i % PALETTE.length];
    chart.data.datasets[i] ??= {borderColor: colour, backgroundColor: colour, borderWidth: 2, clip: 4};
    Object.assign(chart.data.datasets[i], {label: name, data: values, borderDash: limit ? [6, 4] : [], pointRadius: times.length < 3 ? 2 : 0});
  });
  Object.assign(chart.options.plugins.legend, {display: lines.length > 1 && lines.length <= 16, labels: {boxWidth: 12}});
  chart.update();
}
