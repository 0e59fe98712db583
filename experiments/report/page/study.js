// A study's plots: figures along its axis, and learning curves.

/**
 * @typedef {{label: string, policy: number, points: {x: number, y: Interval}[]}} PlotLine
 * @typedef {{title: string, x: string, y: string, lines: PlotLine[]}} Plot
 */

/** Each line has its 95% interval as a band. @type {(canvas: HTMLCanvasElement, plot: Plot) => Drawn} */
function drawPlot(canvas, plot) {
  const datasets = plot.lines.map(({label, policy, points}) => ({
    ...line(label, points.map(({x, y}) => ({x, y: y.mean})), policy),
    pointRadius: points.length > 2 && points.length < 10 ? 3 : 0,
  }));
  /** @type {(chart: Drawn) => void} */
  const paint = ({ctx, scales, chartArea}) => {
    ctx.save();
    ctx.beginPath();
    ctx.rect(chartArea.left, chartArea.top, chartArea.width, chartArea.height);
    ctx.clip();
    for (const {policy, points} of plot.lines) {
      const edge = [
        ...points.map(({x, y}) => [x, y.low ?? y.mean]),
        ...points.map(({x, y}) => [x, y.high ?? y.mean]).reverse(),
      ];
      ctx.fillStyle = `${colour(policy)}22`;
      ctx.beginPath();
      edge.forEach(([x, y]) => ctx.lineTo(scales.x.getPixelForValue(x), scales.y.getPixelForValue(y)));
      ctx.fill();
    }
    ctx.restore();
  };
  const xs = plot.lines.flatMap(({points}) => points.map(({x}) => x));
  const ticks = xs.every(Number.isInteger) ? {precision: 0} : {};
  const scales = {x: axis(plot.x, {min: Math.min(...xs), max: Math.max(...xs), ticks}), y: axis(plot.y, {grace: '5%'})};
  /** @type {() => Rows} */
  const rows = () => [
    ['series', plot.x, plot.y, 'low', 'high'],
    ...plot.lines.flatMap(({label, points}) => points.map(({x, y}) => [label, x, y.mean, y.low, y.high])),
  ];
  return draw(canvas, datasets, scales, {legend: 'bottom', paint, rows});
}
