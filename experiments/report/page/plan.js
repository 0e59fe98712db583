// The chart of a plan's report: each policy's cost against a target's figure. Its data is `plan.json`.

/**
 * @typedef {{cost: number, nodes: number} & Record<string, number>} Outcome
 * @typedef {{policy: string, cheapest: ?Outcome, tried: Outcome[]}} PolicyPlan
 * @typedef {{targets: Record<string, number>, has_prices: boolean, policies: PolicyPlan[]}} Plan
 */

/** @type {Plan} */
const plan = JSON.parse(document.querySelector('#data').textContent);

/** `tried` is sorted by cost. @type {(result: PolicyPlan, figure: string) => Outcome[]} */
function frontier({cheapest, tried}, figure) {
  const isAnswer = (/** @type {Outcome} */ each) => each.cost === cheapest?.cost && each[figure] === cheapest[figure];
  let least = Infinity;
  const unbeaten = tried.filter((each) => {
    const isNew = each[figure] < least;
    least = Math.min(least, each[figure]);
    return isNew || isAnswer(each);
  });
  // Far larger federations would squeeze the part that matters into a corner.
  return unbeaten.filter((each) => !cheapest || each.cost <= 2 * cheapest.cost)
      .map((each) => ({...each, isAnswer: isAnswer(each)}));
}

/** @type {(canvas: HTMLCanvasElement, figure: string, target: number) => Drawn} */
function drawCurves(canvas, figure, target) {
  const curves = plan.policies.map((result) => frontier(result, figure));
  const largest = Math.max(target, ...curves.flat().map((each) => each[figure]));
  const top = plan.policies.some(({cheapest}) => cheapest) && target > 0 ? Math.min(largest, 4 * target) : largest;
  const {unit, unitSeconds} = timeAxisOf(top);
  const datasets = curves.map((curve, index) => ({
    ...line(plan.policies[index].policy, curve.map((each) => ({x: each.cost, y: each[figure] / unitSeconds})), index),
    pointRadius: curve.map((each) => each.isAnswer ? 8 : 3),
  }));
  /** @type {(chart: Drawn) => void} */
  const paint = ({ctx, scales, chartArea}) => {
    const y = scales.y.getPixelForValue(target / unitSeconds);
    ctx.save();
    ctx.strokeStyle = '#1c2430';
    ctx.setLineDash([6, 4]);
    ctx.beginPath();
    ctx.moveTo(chartArea.left, y);
    ctx.lineTo(chartArea.right, y);
    ctx.stroke();
    ctx.restore();
  };
  const across = plan.has_prices ? 'cost' : 'nodes';
  /** @type {() => Rows} */
  const rows = () => [
    ['policy', 'cost', 'nodes', `${figure} (s)`],
    ...plan.policies.flatMap(({policy, tried}) => tried.map((each) => [policy, each.cost, each.nodes, each[figure]])),
  ];
  const shown = curves.flat().filter((each) => each[figure] <= 1.05 * top).map((each) => each.cost);
  return draw(canvas, datasets, {
    x: axis(across, {min: 0.93 * Math.min(...shown), max: 1.03 * Math.max(...shown), ticks: {includeBounds: false}}),
    y: axis(`${figure} (${unit})`, {min: 0, max: 1.05 * Math.max(top, 1) / unitSeconds, ticks: {includeBounds: false}}),
  }, {legend: 'top', paint, rows});
}

for (const [figure, target] of Object.entries(plan.targets)) {
  /** @type {HTMLElement} */
  const section = document.querySelector('#curve').content.firstElementChild.cloneNode(true);
  document.querySelector('#curves').append(section);
  const title = `${plan.has_prices ? 'Cost' : 'Nodes'} against ${figure}`;
  section.querySelector('h2').textContent = section.querySelector('canvas').ariaLabel = title;
  drawCurves(section.querySelector('canvas'), figure, target);
}
