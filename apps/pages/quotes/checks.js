// How far to trust the map: prediction of held-out cells, and other settings.

/** @param {Study} study */
async function predictionSection({summary}) {
  const heading = 'Can quoting be predicted?',
    title = 'Completion against the baselines (Table 5)';
  /** @type {Record<string, string>} */
  const names = {popularity: 'Quote popularity', propensity: 'With outlet propensity', completion: 'Matrix completion'};
  const rows = await readCsv('prediction.csv'),
    {prediction} = summary;
  if (!prediction)
    return section('prediction', heading, missing(title, 'The held-out cells are too few, or all alike.'));
  for (const row of rows) row.method = names[row.method] ?? row.method;
  const [low, high] = prediction.gain_interval,
    {lambda, rank} = prediction.completion;
  const verdict = summary.completion_beats_baselines ? 'beats' : 'does not clearly beat';
  const estimates = rows.map((row, i) => ({
    label: row.method,
    value: num(row.mcc),
    low: num(row.mcc_low),
    high: num(row.mcc_high),
    style: i === rows.length - 1 ? seriesStyle(0) : leaningStyle(''),
  }));
  return section(
    'prediction',
    heading,
    paragraph(
      `Whether an outlet cites a quote was hidden for ${plural(prediction.test_cells, 'pair')}, and predicted ` +
        `from the rest. Matrix completion ${verdict} the ` +
        `baselines: its MCC differs from the better one’s by ${fixed(prediction.gain)} ${intervalText(low, high)}.`,
    ),
    figure({
      name: 'prediction',
      title: 'Prediction of held-out cells',
      note: 'Bars are 99% bootstrap intervals; 0 is chance.',
      draw: (width) => intervalChart({width, rows: estimates, reference: 0, x: {label: 'Matthews correlation (MCC)'}}),
    }),
    table({
      name: 'prediction',
      title,
      rows,
      note: `With 99% intervals. Completion chose λ = ${fixed(lambda, 3)} and rank ${rank} on other held-out cells.`,
      columns: [
        {key: 'method', label: 'Method'},
        ...['Precision', 'Recall', 'F1', 'MCC'].map((label) => {
          const key = label.toLowerCase();
          return {key, label, digits: 2, interval: [`${key}_low`, `${key}_high`]};
        }),
      ],
    }),
  );
}

/** @param {Study} study */
async function sensitivitySection(study) {
  const heading = 'Do the settings matter?',
    title = 'The map under other settings',
    {sweep} = study.summary;
  if (!sweep?.ran) return section('sensitivity', heading, missing(title, sweep?.findings.join(' ') ?? needsTexts));
  const all = await readCsv('sweep.csv');
  for (const row of all) row.supported = row.slant_supported === 'true' ? 'yes' : 'no';
  return section(
    'sensitivity',
    heading,
    findingList(sweep.findings.map((/** @type {string} */ text) => ({text}))),
    byAxis(study, (axis) => {
      const rows = all.filter((row) => row.axis === axis),
        digits = digitsFor(rows.map((row) => num(row.max_shift)));
      const shifts = rows
        .slice(1)
        .map((row) => ({
          label: row.variant,
          value: num(row.median_shift),
          low: num(row.median_shift),
          high: num(row.max_shift),
          note: `${row.variant}: median ${fixed(row.median_shift, digits)}, largest ${fixed(row.max_shift, digits)}`,
        }));
      const reference = num(rows[0]?.median_half_interval);
      const domain = [0, extent([0, reference, ...shifts.map(({high}) => high)])[1]];
      return el(
        'div',
        {},
        figure({
          name: `sweep_${axis}`,
          title: 'How far outlets move',
          note: 'Bars run from the median shift to the largest. The dashed line is half a typical 95% interval.',
          draw: (width) =>
            intervalChart({width, rows: shifts, reference, x: {domain, label: `${axisName(axis)}: size of the shift`}}),
        }),
        table({
          name: `sweep_${axis}`,
          title,
          rows,
          columns: [
            {key: 'variant', label: 'Setting'},
            {key: 'edges', label: 'Edges', digits: 0},
            {key: 'outlets_placed', label: 'Outlets placed', digits: 0},
            {key: 'slant_t', label: 't', digits: 1},
            {key: 'supported', label: 'Supported'},
            {key: 'r', label: 'r with this run', digits: 2},
            {key: 'median_shift', label: 'Median shift', digits},
            {key: 'max_shift', label: 'Largest shift', digits},
            {
              key: 'share_inside_interval',
              label: 'Inside own interval',
              digits: 2,
              show: (row) => percent(row.share_inside_interval),
            },
          ],
        }),
      );
    }),
  );
}
