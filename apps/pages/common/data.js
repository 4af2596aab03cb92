// The data that the program embedded: named blocks of base64, unpacked only when asked for.

/** @typedef {Record<string, string>} CsvRow */

const blockNodes = document.querySelectorAll('script[type="application/octet-stream"]');

/**
 * The last block lists the names of the others.
 * @type {Map<string, number>}
 */
const blockNumbers = new Map();

/** @param {number} number */
async function unpackBlock(number) {
  const binary = atob(blockNodes[number].textContent ?? '');
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; ++i) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).text();
}

async function readBlockNames() {
  /** @type {string[]} */
  const names = JSON.parse(await unpackBlock(blockNodes.length - 1));
  names.forEach((name, number) => blockNumbers.set(name, number));
}

/**
 * Empty if there is no such block.
 * @param {string} name
 */
async function readText(name) {
  const number = blockNumbers.get(name);
  return number === undefined ? '' : unpackBlock(number);
}

/**
 * Null if there is no such block.
 * @param {string} name
 * @returns {Promise<any>}
 */
async function readJson(name) {
  return JSON.parse((await readText(name)) || 'null');
}

/**
 * The `src` of a picture block, or nothing.
 * @param {string} name
 */
function pictureUrl(name) {
  const node = blockNodes[blockNumbers.get(name) ?? -1];
  return node ? `data:${node.getAttribute('data-type')};base64,${node.textContent}` : '';
}

/**
 * The rule of io::needs_formula_guard: might a spreadsheet run this text?
 * @param {string} text
 */
function needsFormulaGuard(text) {
  return /^[' ]*[=+\-@\t\r\n]/.test(text) && !/^-[\d.]+$/.test(text);
}

/**
 * Parses CSV as the program writes it.
 * @param {string} text
 */
function parseCsv(text) {
  /** @type {string[][]} */
  const lines = [];
  let cells = [];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^,\r\n]*))(,|\r?\n)/gy)) {
    const cell = bare ?? quoted.replaceAll('""', '"');
    cells.push(cell[0] === "'" && needsFormulaGuard(cell.slice(1)) ? cell.slice(1) : cell);
    if (end === ',') continue;
    lines.push(cells);
    cells = [];
  }
  return lines.slice(1).map((line) => {
    /** @type {CsvRow} */
    const row = {};
    lines[0].forEach((name, column) => (row[name] = line[column] ?? ''));
    return row;
  });
}

/**
 * No rows if there is no such block.
 * @param {string} name
 */
async function readCsv(name) {
  const text = await readText(name);
  return parseCsv(text === '' || text.endsWith('\n') ? text : `${text}\n`);
}

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
