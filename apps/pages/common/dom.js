// Building elements. A string is always a text node, so nothing from the data can become markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/** @template {Element} T @param {T} node @param {Attributes} attributes @param {Child[]} children */
function assemble(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (value !== false && value !== undefined) node.setAttribute(name, String(value));
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {Attributes} attributes @param {Child[]} children */
function el(tag, attributes = {}, ...children) {
  return assemble(document.createElement(tag), attributes, children);
}

/** @template {keyof SVGElementTagNameMap} K @param {K} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes = {}, ...children) {
  return assemble(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * Replaces an element's children.
 * @param {Element} node
 * @param {Child[]} children
 */
function fill(node, ...children) {
  node.replaceChildren();
  assemble(node, {}, children);
}

/**
 * A link if the address is http or https, and otherwise the text alone.
 * @param {string} url
 * @param {string} text
 */
function link(url, text) {
  if (!/^https?:\/\//i.test(url)) return el('span', {}, text);
  return el('a', {href: url, target: '_blank', rel: 'noopener noreferrer'}, text);
}

/** @param {string} text @param {() => void} act @param {Attributes} attributes */
function button(text, act, attributes = {}) {
  const node = el('button', {type: 'button', ...attributes}, text);
  node.addEventListener('click', act);
  return node;
}

/** @param {string} label @param {HTMLElement} input */
function labelled(label, input) {
  return el('label', {}, el('span', {}, label), input);
}

/**
 * A drop-down list of [value, text] pairs.
 * @param {string} label @param {string[][]} options @param {string} value @param {(value: string) => void} change
 */
function chooser(label, options, value, change) {
  const input = el('select', {'aria-label': label}, ...options.map(([key, text]) => el('option', {value: key}, text)));
  input.value = value;
  input.addEventListener('change', () => change(input.value));
  return labelled(label, input);
}

/** @param {string} label @param {(query: string) => void} change Given the query in lower case. */
function searchBox(label, change) {
  const input = el('input', {type: 'search', autocomplete: 'off'});
  input.addEventListener('input', () => change(input.value.trim().toLowerCase()));
  return labelled(label, input);
}

/** @param {string} name @param {string} type @param {string} text */
function download(name, type, text) {
  const url = URL.createObjectURL(new Blob([text], {type}));
  el('a', {href: url, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}
