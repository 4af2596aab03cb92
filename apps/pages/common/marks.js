// Colours, shapes and text for figures. Everything is an attribute, so a saved SVG needs no style sheet.

/** @typedef {'circle' | 'square' | 'diamond' | 'left' | 'right' | 'up' | 'down'} Shape */
/** @typedef {{color: string, shape: Shape, hollow?: boolean, dash?: string}} Style */

/** Hues after Okabe and Ito, which stay apart under the common kinds of colour blindness. */
const colors = {
  blue: '#0072b2',
  red: '#d55e00',
  green: '#009e73',
  purple: '#a8558c',
  amber: '#e69f00',
  sky: '#56b4e9',
  grey: '#7b838d',
  ink: '#1c2128',
  muted: '#59616b',
  grid: '#e9ecef',
};
const figureFont = 'Helvetica, Arial, sans-serif';

/**
 * The style of the nth series: colour, shape and dashes all differ.
 * @param {number} n
 * @returns {Style}
 */
function seriesStyle(n) {
  /** @type {Shape[]} */
  const shapes = ['circle', 'square', 'diamond', 'up', 'down'];
  return {
    color: [colors.ink, colors.green, colors.purple, colors.amber, colors.sky, colors.grey][n % 6],
    shape: shapes[n % 5],
    dash: [undefined, '6 3', '2 3'][n % 3],
  };
}

/**
 * -1 for a label on the left or a negative number, 1 for the opposite, and otherwise 0.
 * @param {string} label
 */
function sideOf(label) {
  return Math.sign(num(label)) || Number(/right|conservative/i.test(label)) - Number(/left|liberal/i.test(label));
}

/**
 * Left is blue and points left; right is red and points right.
 * @param {string} label
 * @returns {Style}
 */
function leaningStyle(label) {
  const side = sideOf(label),
    hollow = /lean|suspected|center|centre|neutral/i.test(label);
  if (side) return side < 0 ? {color: colors.blue, shape: 'left', hollow} : {color: colors.red, shape: 'right', hollow};
  if (!label) return {color: colors.grey, shape: 'circle', hollow: true};
  return hollow ? {color: colors.muted, shape: 'square'} : {color: colors.green, shape: 'diamond'};
}

/**
 * Styles by leaning, where labels that name no side still differ.
 * @param {string[]} labels
 * @returns {Legend}
 */
function leaningLegend(labels) {
  const place = (/** @type {string} */ label) => sideOf(label) * (leaningStyle(label).hollow ? 1 : 2);
  let others = 0;
  return [...new Set(labels)]
    .sort((a, b) => Number(!a) - Number(!b) || place(a) - place(b) || a.localeCompare(b))
    .map((label) => {
      const style = leaningStyle(label);
      return {label, style: style.shape === 'diamond' ? seriesStyle(++others) : style};
    });
}

/**
 * Mixes two colours written as #rrggbb.
 * @param {string} from
 * @param {string} to
 * @param {number} share
 */
function blend(from, to, share) {
  return `#${[1, 3, 5]
    .map((at) => {
      const [a, b] = [from, to].map((color) => parseInt(color.slice(at, at + 2), 16));
      return Math.round(a + (b - a) * clamp(share, 0, 1))
        .toString(16)
        .padStart(2, '0');
    })
    .join('')}`;
}

/**
 * Purple below 0 and green above, pale enough for text. Blue and red are kept for the sides.
 * @param {number} value From -1 to 1.
 */
function diverging(value) {
  return blend('#f3f3f3', value < 0 ? '#a583b5' : '#4aa564', Math.abs(value));
}

/**
 * Pixels, without the digits that nobody sees.
 * @param {number} value
 */
function px(value) {
  return Math.round(value * 10) / 10;
}

/** @param {Style} style @param {number} x @param {number} y @param {Attributes} attributes */
function marker({color, shape, hollow}, x, y, radius = 4.5, attributes = {}) {
  const paint = {fill: hollow ? '#fff' : color, stroke: hollow ? color : '#fff', 'stroke-width': hollow ? 1.4 : 0.4};
  if (shape === 'circle') return svg('circle', {cx: px(x), cy: px(y), r: px(radius), ...paint, ...attributes});
  const [corners, turn, reach] = {
    square: [4, 0.125, 1.25],
    diamond: [4, 0, 1.25],
    right: [3, 0, 1.4],
    down: [3, 0.25, 1.4],
    left: [3, 0.5, 1.4],
    up: [3, 0.75, 1.4],
  }[shape];
  const points = Array.from({length: corners}, (_, corner) => {
    const angle = 2 * Math.PI * (turn + corner / corners);
    return `${px(x + reach * radius * Math.cos(angle))},${px(y + reach * radius * Math.sin(angle))}`;
  });
  return svg('polygon', {points: points.join(' '), ...paint, ...attributes});
}

/** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 @param {Attributes} attributes */
function segment(x1, y1, x2, y2, attributes = {}) {
  return svg('line', {x1: px(x1), y1: px(y1), x2: px(x2), y2: px(y2), stroke: colors.grey, ...attributes});
}

/**
 * Text whose middle is at height y.
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {Attributes} attributes
 */
function caption(text, x, y, anchor = 'start', attributes = {}) {
  // XML cannot hold control characters.
  const legal = text.replace(/[\u0000-\u001f\ufffe\uffff]/g, ' ');
  return svg('text', {x: px(x), y: px(y + 4), 'text-anchor': anchor, ...attributes}, legal);
}

const ruler = /** @type {CanvasRenderingContext2D} */ (el('canvas').getContext('2d'));
ruler.font = `12px ${figureFont}`;

/** @param {string} text */
function textWidth(text) {
  return ruler.measureText(text).width;
}

/**
 * The text, cut to a width in pixels.
 * @param {string} text
 * @param {number} width
 */
function fitted(text, width) {
  let length = Math.min(text.length, 200);
  while (length > 2 && textWidth(shortened(text, length)) > width) --length;
  return shortened(text, length);
}

/**
 * A marker and its label, for use in text.
 * @param {string} label
 * @param {Style} style
 */
function tag(label, style = leaningStyle(label)) {
  const symbol = svg('svg', {width: 12, height: 12, 'aria-hidden': 'true'}, marker(style, 6, 6, 4));
  return el('span', {class: 'tag'}, label && symbol, label);
}
