// Axes, legends and labels.

/**
 * @typedef {object} Axis
 * @property {number[]} domain
 * @property {string} [label]
 * @property {(value: number) => string} [format]
 * @property {number[]} [ticks] An empty list hides the axis.
 */
/** @typedef {{label: string, style: Style}[]} Legend */

/**
 * The range of the finite values, widened by a share at each end.
 * @param {number[]} values
 */
function extent(values, padding = 0.05) {
  let low = Infinity,
    high = -Infinity;
  for (const value of values.filter(Number.isFinite)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) return [0, 1];
  const margin = high > low ? (high - low) * padding : Math.abs(low) / 2 || 1;
  return [low - margin, high + margin];
}

/**
 * An axis for logarithms to base 10 of counts.
 * @param {number[]} logarithms @param {string} label
 * @returns {Axis}
 */
function logAxis(logarithms, label) {
  const [low, high] = extent(logarithms, 0.08),
    steps = high - low < 1 ? [1, 1.5, 2, 3, 5, 7] : [1, 2, 5];
  const ticks = Array.from({length: 9}, (_, power) => steps.map((step) => step * 10 ** power))
    .flat()
    .filter(Number.isInteger)
    .map(Math.log10)
    .filter((tick) => tick >= low && tick <= high);
  return {domain: [low, high], label: `${label} (log scale)`, ticks, format: (value) => fixed(10 ** value, 0)};
}

/**
 * Round values, about `count` of them.
 * @param {Axis} axis
 * @param {number} count
 */
function axisTicks({domain: [low, high], format, ticks}, count) {
  const rough = (high - low) / Math.max(count, 2),
    power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 1.3 >= rough) ?? 10);
  const first = Math.ceil(low / step - 1e-9),
    last = Math.floor(high / step + 1e-9);
  const digits = ticks ? digitsFor(ticks) : clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 12);
  const values = ticks ?? Array.from({length: last - first + 1}, (_, i) => (first + i) * step);
  return values.map((value) => ({value, text: format ? format(value) : fixed(value, digits)}));
}

/**
 * Lays a legend out in as many lines as it needs.
 * @param {Legend} items
 * @param {number} width
 */
function legendBlock(items, width) {
  const group = svg('g');
  let x = 0,
    y = 10;
  for (const {label, style} of items) {
    const text = fitted(label, width - 20),
      room = textWidth(text) + 17;
    if (x > 0 && x + room > width) [x, y] = [0, y + 18];
    group.append(marker(style, x + 7, y), caption(text, x + 17, y));
    x += room + 14;
  }
  return {group, height: items.length ? y + 12 : 0};
}

/**
 * An empty plot. Append marks to `root`, at the pixels that `x` and `y` give. `height` is that of the area for data.
 * @param {{width: number, height: number, x: Axis, y: Axis, legend?: Legend, left?: number}} options
 */
function plot({width, height, x: across, y: up, legend = [], left: inset}) {
  const key = legendBlock(legend, width),
    yTicks = axisTicks(up, height / 60);
  const left = inset ?? Math.max(0, ...yTicks.map(({text}) => textWidth(text))) + (up.label ? 28 : 10);
  const right = width - 14,
    top = key.height + 8,
    bottom = top + height,
    total = bottom + (across.label ? 44 : 24);
  /** @param {number[]} domain @param {number} from @param {number} to */
  const scale =
    ([low, high], from, to) =>
    (/** @type {number} */ value) =>
      from + ((value - low) / (high - low)) * (to - from);
  const x = scale(across.domain, left, right),
    y = scale(up.domain, bottom, top);
  const root = svg(
    'svg',
    {
      width,
      height: total,
      viewBox: `0 0 ${width} ${total}`,
      'font-family': figureFont,
      'font-size': 12,
      fill: colors.ink,
    },
    svg('rect', {width, height: total, fill: '#fff'}),
    key.group,
  );
  const rule = (/** @type {number} */ value) => ({stroke: value === 0 ? '#b4bac2' : colors.grid});
  for (const {value, text} of axisTicks(across, Math.min((right - left) / 50, 9)))
    root.append(
      segment(x(value), top, x(value), bottom, rule(value)),
      caption(text, Math.min(x(value), width - textWidth(text) / 2), bottom + 12, 'middle', {fill: colors.muted}),
    );
  for (const {value, text} of yTicks)
    root.append(
      segment(left, y(value), right, y(value), rule(value)),
      caption(text, left - 6, y(value), 'end', {fill: colors.muted}),
    );
  root.append(segment(left, bottom, right, bottom));
  if (across.label) {
    const text = fitted(across.label, width);
    root.append(caption(text, Math.min((left + right) / 2, width - textWidth(text) / 2), bottom + 33, 'middle'));
  }
  if (up.label)
    root.append(caption(up.label, 0, 0, 'middle', {transform: `translate(8 ${px(top + height / 2)}) rotate(-90)`}));
  return {root, x, y, left, right, top, bottom};
}

/**
 * Names points in the order given, each on a side where it hides no other name and, unless `strong`, no point.
 * @param {ReturnType<typeof plot>} area
 * @param {{text: string, x: number, y: number, radius: number, strong?: boolean}[]} points In pixels.
 */
function placeLabels(area, points, most = Infinity) {
  /** @type {number[][]} */
  const names = [];
  const dots = points.map(({x, y, radius}) => [x - radius / 2, y - radius / 2, x + radius / 2, y + radius / 2]);
  /** @param {number[]} a @param {number[][]} boxes */
  const hits = (a, boxes) => boxes.some((b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]);
  for (const {text: whole, x, y, radius, strong} of points) {
    if (!whole || (names.length >= most && !strong)) continue;
    const text = shortened(whole, 30),
      width = textWidth(text) * (strong ? 1.1 : 1),
      gap = radius + (points.length > 30 ? 9 : 5);
    const free = [
      [gap, 0],
      [-gap - width, 0],
      [-width / 2, -gap - 5],
      [-width / 2, gap + 5],
      [gap - 3, -gap - 3],
      [3 - gap - width, gap + 3],
      [gap - 3, gap + 3],
      [3 - gap - width, -gap - 3],
    ]
      .map(([dx, dy]) => [x + dx - 1, y + dy - 7, x + dx + width + 1, y + dy + 7])
      .filter(
        (box) =>
          box[0] >= area.left &&
          box[2] <= area.right + 14 &&
          box[1] >= area.top - 8 &&
          box[3] <= area.bottom &&
          !hits(box, names),
      );
    const box = free.find((candidate) => !hits(candidate, dots)) ?? (strong && free[0]);
    if (!box) continue;
    names.push(box);
    // In a crowd, a line says whose name it is.
    if (points.length > 30)
      area.root.append(
        segment(x, y, clamp(x, box[0], box[2]), clamp(y, box[1], box[3]), {stroke: colors.ink, 'stroke-width': 0.7}),
      );
    area.root.append(
      caption(text, box[0] + 1, box[1] + 7, 'start', {
        stroke: '#fff',
        'stroke-width': 3,
        'stroke-linejoin': 'round',
        'paint-order': 'stroke',
        'font-weight': strong && 700,
      }),
    );
  }
}
