// Fills the page with the charts, and redraws them when the reader picks another case or policy.

/** @type {(selector: string, root?: ParentNode) => any} */
const find = (selector, root = document) => root.querySelector(selector);

/** @type {Report} */
const report = JSON.parse(find('#data').textContent);

/** @type {(id: string, names: string[], selected: number, onChange: () => void) => HTMLSelectElement} */
function menu(id, names, selected, onChange) {
  /** @type {HTMLSelectElement} */
  const select = find(id);
  select.append(...names.map((name) => new Option(name)));
  select.selectedIndex = selected;
  select.addEventListener('change', onChange);
  return select;
}

/** One axis for the runs that stand side by side. @type {(histories: RunHistory[]) => TimeAxis} */
function timeAxisFor(histories) {
  return timeAxisOf(Math.max(1e-6, ...histories.map((history) => history.step * history.held.length)));
}

/** @type {(table: HTMLTableElement, rows: Rows) => void} */
function fillTable(table, rows) {
  rows.forEach((row, index) => table.insertRow().append(
      ...row.map((textContent) => Object.assign(document.createElement(index === 0 ? 'th' : 'td'), {textContent}))));
}

/** @type {(input: Case, policy: number, shown: RunHistory[], section: HTMLElement) => Drawn[]} */
function drawRun(input, policy, shown, section) {
  const history = input.histories[policy];
  const time = timeAxisFor(shown);
  find('h3', section).textContent = report.standings[policy].label;
  find('.nodes-title', section).textContent =
      `Timeline of the nodes, in bands: the deeper the colour, the more of their ${history.scarcest} is reserved`;
  find('.jobs-title', section).textContent =
      `Timeline of ${history.lanes.length < history.jobs ? 'evenly picked jobs, and below them the last to end' : 'the jobs'}: ` +
      `grey until the first start, then the cluster's colour. Point at a bar for its job`;
  // A report of one run has these tables further up.
  find('.run-tables', section).hidden = names.length === 1 && report.cases.length === 1;
  fillTable(find('.last-jobs', section), history.last_jobs);
  fillTable(find('.by-cluster', section), history.by_cluster);
  find('.fairness', section).hidden = history.queues.length === 0;
  return [
    ...(history.queues.length > 0 ? [drawShares(find('.shares', section), history, time)] : []),
    drawUtilization(find('.utilization', section), history, time),
    drawQueues(find('.queues', section), history, time, shown),
    drawNodes(find('.nodes', section), history, time),
    drawJobs(find('.jobs', section), history, time),
  ];
}

/** @type {Drawn[]} */
let drawn = [];

/** @returns {void} */
function redraw() {
  drawn.forEach((chart) => chart.destroy());
  const input = report.cases[caseMenu.selectedIndex];
  const chosen = names.length > 1 ? [leftMenu.selectedIndex, rightMenu.selectedIndex] : [0];
  const shown = chosen.map((policy) => input.histories[policy]);
  /** @type {HTMLElement[]} All are in the page before any is drawn, so that each has its final width. */
  const sections = chosen.map(() => find('#run').content.firstElementChild.cloneNode(true));
  find('#runs').replaceChildren(...sections);
  drawn = chosen.flatMap((policy, side) => drawRun(input, policy, shown, sections[side]));
  drawn.push(drawDistribution(find('#distribution'), input, report.standings));
}

const names = report.standings.map((row) => row.label);
const rivals = report.ranking.filter((index) => index !== report.baseline);
const caseMenu = menu('#case', report.cases.map((input) => input.name), 0, redraw);
const leftMenu = menu('#left', names, report.baseline, redraw);
const rightMenu = menu('#right', names, rivals[0] ?? 0, redraw);
find('#case-controls').hidden = report.cases.length === 1;
find('#policy-controls').hidden = names.length === 1;

if (report.cases.length > 0) {
  drawTradeoff(find('#tradeoff'), report);
  redraw();
}

/** @type {HTMLElement[]} */
const plotSections = report.plots.map(() => find('#plot').content.firstElementChild.cloneNode(true));
find('#plots').replaceChildren(...plotSections);
report.plots.forEach((plot, index) => {
  find('h3', plotSections[index]).textContent = `${plot.title}: ${plot.y}`;
  find('canvas', plotSections[index]).ariaLabel = `${plot.y} against ${plot.x}`;
  drawPlot(find('canvas', plotSections[index]), plot);
});
