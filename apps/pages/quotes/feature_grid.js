// A feature of the quotes, averaged over a grid on the map.

/** A cell with fewer quotes is left blank: its mean would be noise. */
const leastCellQuotes = 10;

/**
 * The edges of bins with about equal counts.
 * @param {number[]} values
 * @param {number} bins
 */
function quantileEdges(values, bins) {
  const sorted = Float64Array.from(values).sort();
  const edges = [
    ...new Set(Array.from({length: bins + 1}, (_, i) => sorted[Math.round((i * (sorted.length - 1)) / bins)])),
  ];
  return edges.length > 1 ? edges : [edges[0], edges[0]];
}

/**
 * The mean of a feature over a grid on two axes, as colour and as a number.
 * @param {{x: number, y: number, value: number}[]} quotes
 * @param {string[]} titles @param {(value: number) => string} format
 * @param {number} width
 */
function drawFeatureGrid(quotes, titles, format, width) {
  const bins = clamp(Math.floor(Math.sqrt(quotes.length / 40)), 2, 6);
  const edges = [
    quantileEdges(
      quotes.map(({x}) => x),
      bins,
    ),
    quantileEdges(
      quotes.map(({y}) => y),
      bins,
    ),
  ];
  const [x, y] = edges.map((own, i) => ({
    domain: [0, own.length - 1],
    ticks: [...own.keys()].slice(1, -1),
    label: titles[i],
    format: (/** @type {number} */ at) => fixed(own[at], Math.max(digitsFor(own.slice(1, -1)) - 1, 0)),
  }));
  const binOf = (/** @type {number[]} */ own, /** @type {number} */ value) =>
    own.slice(1, -1).filter((edge) => value > edge).length;
  const mean = (/** @type {typeof quotes} */ some) => some.reduce((sum, {value}) => sum + value, 0) / some.length;
  const cells = [...groupBy(quotes, (quote) => binOf(edges[0], quote.x) * bins + binOf(edges[1], quote.y))]
    .filter(([, own]) => own.length >= leastCellQuotes)
    .sort(([a], [b]) => a - b);
  const overall = mean(quotes),
    spread = Math.sqrt(mean(quotes.map((quote) => ({...quote, value: (quote.value - overall) ** 2}))));
  // The scale is the feature's own spread, so that small differences stay pale.
  const shade = (/** @type {number} */ z) => diverging(z * 1.5);
  const area = plot({
    width,
    height: Math.min(width * 0.65, 300),
    x,
    y,
    legend: [
      {label: 'Below', style: {color: shade(-1), shape: 'square'}},
      {label: `Above the mean of ${format(overall)}`, style: {color: shade(1), shape: 'square'}},
    ],
  });
  for (const [cell, own] of cells) {
    const column = Math.floor(cell / bins),
      row = cell % bins,
      value = mean(own);
    area.root.append(
      described(
        svg('rect', {
          x: px(area.x(column)),
          y: px(area.y(row + 1)),
          width: px(area.x(1) - area.x(0)),
          height: px(area.y(0) - area.y(1)),
          fill: shade((value - overall) / (spread || 1)),
          stroke: '#fff',
        }),
        `${format(value)} over ${plural(own.length, 'quote')}`,
      ),
      caption(format(value), area.x(column + 0.5), area.y(row + 0.5), 'middle'),
    );
  }
  return area.root;
}
