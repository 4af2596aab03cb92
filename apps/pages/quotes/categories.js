// How the categories of outlets differ, and which quote alike.

const measures = [
  {key: 'mention_share', label: 'Mention share', digits: 3, share: true, axis: 'Share of articles'},
  {key: 'reaction_time', label: 'Reaction time', digits: 2, share: false, axis: 'Rank in time'},
  {key: 'article_words', label: 'Article length', digits: 0, share: false, axis: 'Words'},
  {key: 'quoted_share', label: 'Quoted share', digits: 3, share: true, axis: 'Share of an article’s words'},
];

/** @param {any} description From the summary. @param {CsvRow[]} categories */
function categoryPanels(description, categories) {
  if (description.missing) return missing('Differences between categories (Figure 3)', description.missing);
  const byName = groupBy(categories, (row) => row.category),
    order = leaningLegend([...byName.keys()]);
  return columns(
    ...measures.map(({key, label: name, digits, share, axis}, i) => {
      const panel = description.panels[key],
        title = `${name} (Figure 3${'abcd'[i]})`;
      if (panel.missing) return missing(title, panel.missing);
      const rows = order.flatMap(({label, style}) =>
        (byName.get(label) ?? []).map((row) => {
          const value = num(row[key]),
            error = num(row[`${key}_se`]);
          const show = (/** @type {number} */ number) => (share ? percent(number, 1) : fixed(number, digits));
          return {
            label,
            style,
            value,
            low: value - error,
            high: value + error,
            note: `${label}: ${show(value)} ± ${show(error)}, over ${plural(row[`${key}_n`], 'outlet')}`,
          };
        }),
      );
      const format = share ? (/** @type {number} */ value) => `${Number((100 * value).toPrecision(6))}%` : undefined;
      return figure({
        name: key,
        title,
        note: `${panel.title}: mean of outlets ± one standard error. ${panel.note ?? ''}`,
        draw: (width) => intervalChart({width, rows, x: {label: axis, format}}),
      });
    }),
  );
}

/** @param {string} key Names the rows. @param {CsvRow[]} rows */
function measuresTable(key, rows) {
  return table({
    name: `${key}_counts`,
    title: `By ${key}`,
    note: 'Each measure is followed by its standard error.',
    rows,
    columns: [
      {key, label: humanised(key)},
      {key: 'articles', label: 'Articles', digits: 0},
      ...measures
        .filter((measure) => rows.some((row) => row[measure.key]))
        .flatMap(({key: own, label, digits}) => [
          {key: own, label, digits},
          {key: `${own}_se`, label: '±', digits},
        ]),
    ],
  });
}

/** @param {number} surprise */
function surpriseCell(surprise) {
  const cell = el(Math.abs(surprise) > 2 ? 'strong' : 'span', {class: 'surprise'}, fixed(surprise, 1));
  if (Math.abs(surprise) > 2) cell.style.background = diverging(Math.tanh(surprise / 12));
  return cell;
}

/** @param {CsvRow[]} pairs @param {string} key @param {string} title @param {string} remark */
function surpriseMatrix(pairs, key, title, remark) {
  const names = leaningLegend(pairs.map((pair) => pair.given)).map(({label}) => label);
  const rows = names.map((citing) =>
    Object.fromEntries([
      ['citing', citing],
      ...pairs.filter((pair) => pair.citing === citing).map((pair) => [names.indexOf(pair.given), pair[key]]),
    ]),
  );
  return table({
    name: key,
    title,
    note: remark,
    rows,
    columns: [
      {key: 'citing', label: 'B \\ A', show: (row) => el('span', {class: 'nowrap'}, row.citing)},
      ...names.map((label, i) => ({
        key: String(i),
        label,
        digits: 1,
        show: (/** @type {Row} */ row) => surpriseCell(num(row[i])),
      })),
    ],
  });
}

/** @param {Study} study */
async function categoriesSection({summary, outletCounts}) {
  const [categories, pairs] = await Promise.all(['category_counts.csv', 'surprise.csv'].map(readCsv));
  const title = 'Surprise (Table 4)';
  return section(
    'categories',
    'How categories of outlets differ',
    summary.figure3
      ? categoryPanels(summary.figure3, categories)
      : missing('Differences between categories (Figure 3)', needsTexts),
    outletCounts.length > 0 &&
      folded(
        'The measures by category and by outlet',
        categories.length > 0 && measuresTable('category', categories),
        measuresTable('outlet', outletCounts),
      ),
    pairs.length === 0
      ? missing(title, 'It needs outlets that are labelled, in a few categories.')
      : columns(
          surpriseMatrix(
            pairs,
            'surprise',
            title,
            'How much more B (rows) cites what A (columns) cites than by chance, in standard deviations.',
          ),
          pairs.some((pair) => pair.surprise_within_speeches) &&
            surpriseMatrix(
              pairs,
              'surprise_within_speeches',
              'Surprise within speeches',
              'The same, with quotes rewired only within their speech, so that covering the same events ' +
                'does not count as quoting alike.',
            ),
        ),
    pairs.length > 0 &&
      folded(
        'Proportion scores',
        table({
          name: 'proportions',
          title: 'Proportion scores',
          rows: pairs,
          columns: [
            {key: 'given', label: 'Given A'},
            {key: 'citing', label: 'Citing B'},
            {key: 'proportion', label: 'Proportion', digits: 3},
            {key: 'expected', label: 'Expected', digits: 3},
            {key: 'deviation', label: 'Standard deviation', digits: 3},
          ],
        }),
      ),
  );
}
