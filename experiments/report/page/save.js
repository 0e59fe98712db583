// The two buttons of each chart, which save it as SVG and its data as CSV.

/** @typedef {(string|number|null)[][]} Rows A header, and then the data. */

/** A spreadsheet would take a name that begins with one of these signs for a formula. @type {(rows: Rows) => string} */
const asCsv = (rows) => rows.map((row) => `${row.map((cell) =>
  typeof cell === 'string' ? `"${cell.replace(/^[=+\-@\t\r]/, '\'$&').replaceAll('"', '""')}"` : cell).join(',')}\n`).join('');

/** Draws the chart again, at the same size. @type {(config: object, width: number, height: number) => string} */
function asSvg(config, width, height) {
  const context = new SvgContext(Math.round(width), Math.round(height));
  Object.assign(config.options, {responsive: false, devicePixelRatio: 1});
  // Lines with `segment` are drawn point by point, and not through a Path2D, whose points cannot be read.
  config.data.datasets = config.data.datasets.map((dataset) => ({...dataset, segment: {}}));
  const chart = new Chart(context.canvas, {...config, platform: Chart.BasicPlatform});
  const svg = context.toString();
  chart.destroy();
  return svg;
}

/** @type {(canvas: HTMLCanvasElement, makeConfig: () => object, rows: () => Rows) => void} */
function addSaveButtons(canvas, makeConfig, rows) {
  const name = canvas.ariaLabel.toLowerCase().replace(/\W+/g, '-');
  /** @type {(format: string, type: string, text: () => string) => HTMLButtonElement} */
  const button = (format, type, text) => Object.assign(document.createElement('button'), {
    textContent: format.toUpperCase(),
    title: `Save as ${format.toUpperCase()}: ${canvas.ariaLabel}`,
    onclick: () => {
      const href = URL.createObjectURL(new Blob([text()], {type}));
      Object.assign(document.createElement('a'), {href, download: `${name}.${format}`}).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    },
  });
  const bar = Object.assign(document.createElement('div'), {className: 'save'});
  bar.append(button('svg', 'image/svg+xml', () => asSvg(makeConfig(), canvas.clientWidth, canvas.clientHeight)),
      button('csv', 'text/csv', () => asCsv(rows())));
  canvas.parentElement.querySelector('.save')?.remove();
  canvas.parentElement.append(bar);
}
