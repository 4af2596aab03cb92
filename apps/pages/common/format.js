// Numbers and text as the reader sees them. A missing number is NaN, and shows as a dash.

/** @param {unknown} value A number, or a cell that may be empty. */
function num(value) {
  return value === '' || value === null ? NaN : Number(value);
}

/** @param {unknown} value */
function fixed(value, digits = 2) {
  const number = num(value);
  if (!Number.isFinite(number)) return '–';
  const text = Math.abs(number)
    .toFixed(digits)
    .replace(/^\d{4,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
  return number < 0 && /[1-9]/.test(text) ? `−${text}` : text;
}

/** @param {unknown} value A share of 1. */
function percent(value, digits = 0) {
  return Number.isFinite(num(value)) ? `${fixed(100 * num(value), digits)}%` : '–';
}

/**
 * "1 outlet", "1,200 outlets".
 * @param {unknown} count
 * @param {string} one
 */
function plural(count, one, many = `${one}s`) {
  return `${fixed(count, 0)} ${num(count) === 1 ? one : many}`;
}

/**
 * "[0.10, 0.20]", or nothing.
 * @param {unknown} low
 * @param {unknown} high
 */
function intervalText(low, high, digits = 2) {
  return Number.isFinite(num(low) + num(high)) ? `[${fixed(low, digits)}, ${fixed(high, digits)}]` : '';
}

/**
 * The decimals that show the largest of the values to three figures.
 * @param {number[]} values
 */
function digitsFor(values) {
  const largest = values.reduce((most, value) => (Math.abs(value) > most ? Math.abs(value) : most), 0);
  return largest > 0 ? clamp(2 - Math.floor(Math.log10(largest)), 0, 8) : 2;
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/** @param {string} text @param {number} length */
function shortened(text, length) {
  const letters = [...text.slice(0, 2 * length + 2)];
  return letters.length <= length
    ? text
    : `${letters
        .slice(0, length - 1)
        .join('')
        .trimEnd()}…`;
}

/**
 * "min_words" as "Min words".
 * @param {string} key
 */
function humanised(key) {
  return key.charAt(0).toUpperCase() + key.slice(1).replaceAll('_', ' ');
}
