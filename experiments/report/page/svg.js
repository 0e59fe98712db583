// An SvgContext has the part of a canvas's drawing interface that the charts use, and writes SVG for it.
'use strict';

/** @type {(text: string) => string} */
const escapeXml = (text) => text.replace(/[\0-\x1f]/g, ' ').replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

/** @type {(value: number) => number} */
const rounded = (value) => Math.round(100 * value) / 100;

class SvgContext {
  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.canvas = {width, height, getContext: () => this};
    /** @type {string[]} */
    this.elements = [];
    /** @type {object[]} */
    this.saved = [];
    this.path = '';
    this.ruler = document.createElement('canvas').getContext('2d');
    // The rest is what `save` keeps.
    this.matrix = new DOMMatrix();
    this.clipId = '';
    /** @type {number[]} */
    this.dash = [];
    this.fillStyle = this.strokeStyle = '#000';
    this.lineWidth = this.globalAlpha = 1;
    this.font = '12px sans-serif';
    this.textAlign = 'left';
    this.textBaseline = 'alphabetic';
  }

  /** @returns {void} */
  save() {
    const {canvas, elements, saved, path, ruler, ...style} = this;
    saved.push(style);
  }
  /** @returns {void} */
  restore() { Object.assign(this, this.saved.pop()); }
  /** @returns {void} */
  clearRect() { this.elements = []; }
  /** @returns {void} */
  resetTransform() { this.matrix = new DOMMatrix(); }
  /** @param {number[]} values */
  setTransform(...values) { this.matrix = new DOMMatrix(values); }
  /** @param {number} x @param {number} y */
  translate(x, y) { this.matrix = this.matrix.translate(x, y); }
  /** @param {number} radians */
  rotate(radians) { this.matrix = this.matrix.rotate(180 * radians / Math.PI); }
  /** @param {number[]} dash */
  setLineDash(dash) { this.dash = dash; }

  /** @returns {void} */
  beginPath() { this.path = ''; }
  /** @returns {void} */
  closePath() { this.path += this.path && 'Z'; }
  /** @param {number} x @param {number} y */
  moveTo(x, y) { this.path += `M${rounded(x)} ${rounded(y)}`; }
  /** @param {number} x @param {number} y */
  lineTo(x, y) { this.path += `${this.path ? 'L' : 'M'}${rounded(x)} ${rounded(y)}`; }
  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  rect(x, y, width, height) { this.path += `M${rounded(x)} ${rounded(y)}h${rounded(width)}v${rounded(height)}H${rounded(x)}Z`; }
  /** The charts' only arcs are whole circles. @param {number} x @param {number} y @param {number} radius */
  arc(x, y, radius) {
    this.moveTo(x - radius, y);
    for (const across of [2 * radius, -2 * radius]) this.path += `a${rounded(radius)} ${rounded(radius)} 0 1 0 ${rounded(across)} 0`;
  }

  /** @returns {void} */
  clip() {
    const id = `clip${this.elements.length}`;
    this.elements.push(`<clipPath id="${id}"><path d="${this.path}"/></clipPath>`);
    this.clipId = id;
  }
  /** @returns {void} */
  fill() { this.add('path', `d="${this.path}" ${this.paint('fill', this.fillStyle)}`); }
  /** @returns {void} */
  stroke() {
    const dash = this.dash.length > 0 ? ` stroke-dasharray="${this.dash}"` : '';
    this.add('path', `d="${this.path}" fill="none" ${this.paint('stroke', this.strokeStyle)} stroke-width="${this.lineWidth}"${dash}`);
  }
  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  fillRect(x, y, width, height) {
    this.beginPath();
    this.rect(x, y, width, height);
    if (this.globalAlpha > 0 && width > 0 && height > 0) this.fill();
  }

  /** @param {string} text @returns {TextMetrics} */
  measureText(text) {
    this.ruler.font = this.font;
    return this.ruler.measureText(text);
  }
  /** @param {string} text @param {number} x @param {number} y */
  fillText(text, x, y) {
    const size = Number(this.font.match(/([\d.]+)px/)[1]);
    const anchor = {center: 'middle', right: 'end', end: 'end'}[this.textAlign] ?? 'start';
    // Many programs that read SVG ignore `dominant-baseline`.
    const drop = {top: 0.8, middle: 0.35, bottom: -0.2}[this.textBaseline] ?? 0;
    this.add('text', `x="${rounded(x)}" y="${rounded(y + drop * size)}" font-size="${size}" text-anchor="${anchor}" ` +
        this.paint('fill', this.fillStyle), escapeXml(String(text)));
  }

  /** SVG 1.1 has no colours with an alpha. @param {string} kind @param {string} style @returns {string} */
  paint(kind, style) {
    const {r, g, b, a} = Chart.helpers.color(style).rgb;
    const opacity = rounded(this.globalAlpha * a);
    return `${kind}="rgb(${r},${g},${b})"${opacity < 1 ? ` ${kind}-opacity="${opacity}"` : ''}`;
  }
  /** @param {string} tag @param {string} attributes @param {string} text */
  add(tag, attributes, text = '') {
    const element = `<${tag} ${attributes}${this.matrix.isIdentity ? '' : ` transform="${this.matrix}"`}>${text}</${tag}>`;
    this.elements.push(this.clipId ? `<g clip-path="url(#${this.clipId})">${element}</g>` : element);
  }

  /** @returns {string} */
  toString() {
    const {width, height} = this.canvas;
    return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" ` +
        `font-family="Helvetica, Arial, sans-serif">\n${this.elements.join('\n')}\n</svg>\n`;
  }
}
