// The build joins the dashboard's scripts into one, in the order of CMakeLists.txt. This one builds elements, and brings
// the page up to date without disturbing a selection or the focus. Whatever a job says goes into the page as text.
'use strict';

/** @typedef {string | number | Node} Content */

/** @type {(id: string) => any} */
const part = (id) => document.getElementById(id);

/** @type {(tag: string, content: Content[], attributes?: Record<string, string | number>) => HTMLElement} */
function element(tag, content, attributes = {}) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...content.map((each) => (each instanceof Node ? each : String(each))));
  return made;
}

/** Whether the node has the focus or a part of the selection. @type {(node: Node) => boolean} */
function isHeld(node) {
  const selection = getSelection();
  return node.contains(document.activeElement) || (!selection.isCollapsed && selection.getRangeAt(0).intersectsNode(node));
}

/** The next update that finds the element let go takes the mark off. @type {(held: HTMLElement) => void} */
const markOutdated = (held) => held.setAttribute('data-outdated', '');

/** @type {(node: any, fresh: any) => void} */
function updateNode(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node instanceof Text) {
    isHeld(node) ? markOutdated(node.parentElement) : (node.data = fresh.data);
    return;
  }
  for (const {name} of [...node.attributes]) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const {name, value} of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  updateChildren(node, [...fresh.childNodes]);
}

/**
 * Makes the parent's children like the fresh ones, and keeps each child that has a fresh one's tag and `data-key`. What is
 * held stays until it is let go, and is marked if it is out of date.
 * @type {(parent: HTMLElement, fresh: Node[]) => void}
 */
function updateChildren(parent, fresh) {
  /** @type {(node: any) => string} */
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key}`;
  /** @type {Map<string, Node[]>} */
  const unused = new Map();
  for (const child of parent.childNodes) unused.set(keyOf(child), [...(unused.get(keyOf(child)) ?? []), child]);
  parent.removeAttribute('data-outdated');
  /** @type {?Node} */
  let previous = null;
  for (const each of fresh) {
    const kept = unused.get(keyOf(each))?.shift();
    if (kept) updateNode(kept, each);
    const isInPlace = kept && (!previous || previous.compareDocumentPosition(kept) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (!isInPlace) parent.insertBefore(kept ?? each, previous ? previous.nextSibling : parent.firstChild);
    previous = kept ?? each;
  }
  for (const child of [...unused.values()].flat())
    isHeld(child) ? markOutdated(child instanceof Text ? parent : child) : parent.removeChild(child);
}

/** @type {(id: string, ...content: Content[]) => void} */
const show = (id, ...content) => updateChildren(part(id), [...element('div', content).childNodes]);

/** Hides the part while the text is empty. @type {(id: string, text: string) => void} */
function showMessage(id, text) {
  if (part(id).textContent !== text) part(id).textContent = text;
  part(id).hidden = text === '';
}

/** A row's first cell must tell it from the others. @type {(id: string, header: string[], rows: Content[][]) => void} */
function showTable(id, header, rows) {
  const head = element('tr', header.map((cell) => element('th', [cell], {scope: 'col'})));
  const body = rows.map((cells) => {
    const row = element('tr', cells.map((cell) => element('td', [cell])));
    row.dataset.key = row.firstChild.textContent;
    return row;
  });
  show(id, element('thead', [head]), element('tbody', body));
}

/** Leaves out the facts that have no content. @type {(id: string, facts: [string, ?Content][]) => void} */
function showFacts(id, facts) {
  show(id, ...facts.filter(([, content]) => content).flatMap(([term, content]) =>
    [element('dt', [term], {'data-key': term}), element('dd', [content], {'data-key': term})]));
}
