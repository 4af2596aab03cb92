// The saved model in detail: by outlet, by topic, and how far its probabilities hold.

/**
 * One side's probability, whichever was predicted.
 * @param {Study} study @param {string} name @param {string} title @param {CsvRow[]} scores
 */
function outletFigure(study, name, title, scores) {
  const [first, second] = study.classes,
    most = 40;
  const rows = [...scores]
    .sort((a, b) => num(b.pictures) - num(a.pictures))
    .slice(0, most)
    .map((row) => {
      const ends = [row.probability, row.low, row.high].map(num);
      const [value, low, high] = row.predicted === second ? ends : [1 - ends[0], 1 - ends[2], 1 - ends[1]];
      return {
        label: `${row.outlet} (${fixed(row.pictures, 0)})`,
        value,
        low,
        high,
        leaning: row.label,
        style:
          sideOf(first) || !study.classes.includes(row.label)
            ? leaningStyle(row.label)
            : seriesStyle(study.classes.indexOf(row.label)),
      };
    })
    .sort((a, b) => a.value - b.value);
  const legend = [
    ...new Map(rows.map(({leaning, style}) => [leaning, {label: leaning || 'no label', style}])).values(),
  ].sort((a, b) => sideOf(a.label) - sideOf(b.label));
  return figure({
    name,
    title,
    note:
      `${scores.length > most ? `The ${most} with the most pictures. ` : ''}The mark is the outlet's own label; ` +
      'the number is its pictures. One picture gives no interval.',
    draw: (width) =>
      intervalChart({
        width,
        rows,
        legend,
        reference: 0.5,
        x: {label: `Mean probability of “${second}”`, domain: [0, 1]},
      }),
  });
}

/** @param {Study} study */
function outletsSection(study) {
  const scores = study.outletScores,
    title = 'Outlet scores';
  if (!scores.length) return section('outlets', title, missing(title, 'No held-out picture names its outlet.'));
  const seen = scores.filter((row) => row.split === 'test'),
    unseen = scores.filter((row) => row.split !== 'test');
  const listing = table({
    name: 'outlet-scores',
    title: 'Every outlet',
    rows: [...unseen, ...seen].map((row) => ({...row, trained: row.split === 'test' ? 'Yes' : 'No'})),
    columns: [
      {key: 'outlet', label: 'Outlet'},
      {key: 'label', label: 'Label', show: (row) => tag(row.label)},
      {key: 'predicted', label: 'Model says', show: (row) => tag(row.predicted)},
      {key: 'probability', label: 'Mean probability', digits: 2, interval: ['low', 'high']},
      {key: 'pictures', label: 'Pictures', digits: 0},
      {key: 'trained', label: 'Outlet trained on'},
    ],
  });
  const charted = study.classes.length === 2;
  return section(
    'outlets',
    title,
    paragraph(
      "One picture says little and a hundred say much. Each score pools an outlet's pictures that the model " +
        "never learned from. The 95% interval covers the choice of pictures, not the model's own errors.",
    ),
    guessingCaution(study),
    charted &&
      columns(
        unseen.length > 0 && outletFigure(study, 'unseen-outlets', 'Outlets never trained on', unseen),
        seen.length > 0 && outletFigure(study, 'seen-outlets', 'Outlets trained on: their test pictures', seen),
      ),
    charted ? folded('As a table', listing) : listing,
    shortenedNote(study, 'outlet_scores.csv'),
  );
}

/**
 * A row for each topic or outlet of each test set.
 * @param {Study} study @param {string} by
 */
function breakdownTable(study, by) {
  const title = `Accuracy by ${by}`;
  const others = [...mainModels.keys()].filter(
    (model) => study.models.includes(model) && model !== study.saved && (by === 'topic' || model !== 'majority'),
  );
  const groups = groupBy(
    study.breakdown.filter((row) => row.by === by),
    (row) => `${row.test_set} ${row.name}`,
  );
  const rows = [...groups.values()].map((group) => ({
    name: group[0].name,
    set: setName(group[0].test_set),
    pictures: num(group[0].pictures),
    ...group.find((row) => row.model === study.saved),
    ...Object.fromEntries(others.map((model) => [model, group.find((row) => row.model === model)?.accuracy ?? ''])),
  }));
  if (!rows.length) return missing(title, `No held-out picture names its ${by}.`);
  rows.sort((a, b) => b.set.localeCompare(a.set) || num(b.pictures) - num(a.pictures));
  return table({
    name: `accuracy-by-${by}`,
    title,
    rows,
    pageSize: 12,
    note:
      by === 'outlet' ? 'An outlet has one label, so a model that favours that label scores well on it.' : undefined,
    columns: [
      {key: 'name', label: humanised(by)},
      {key: 'set', label: 'Test set'},
      {key: 'pictures', label: 'Pictures', digits: 0},
      {key: 'accuracy', label: modelName(study.saved), digits: 2, interval: ['low', 'high']},
      ...others.map((key) => ({key, label: modelName(key), digits: 2})),
    ],
  });
}

/** @param {Study} study */
function breakdownSection(study) {
  return section(
    'breakdowns',
    'By topic and by outlet',
    paragraph(
      'The share of held-out pictures labelled as their outlet is. Small groups swing widely: read the intervals.',
    ),
    breakdownTable(study, 'topic'),
    breakdownTable(study, 'outlet'),
    shortenedNote(study, 'breakdown.csv'),
  );
}

/** @param {Study} study */
function calibrationSection(study) {
  const least = 1 / study.classes.length;
  const series = study.testSets.map((set) => ({
    label: setName(set),
    style: setStyle(set),
    points: study.calibration
      .filter((row) => row.test_set === set)
      .map((row) => [num(row.confidence), num(row.accuracy)]),
  }));
  return section(
    'calibration',
    'Can its probabilities be believed?',
    paragraph(
      'Of the pictures given a probability near 80%, about 80% should be correct. Below the dashed line the model ' +
        'is too sure. Probabilities were fitted to the validation pictures (temperature ' +
        `${fixed(study.summary.temperature)}), and take the classes as equally common.`,
    ),
    columns(
      figure({
        name: 'calibration',
        title: 'Probability and accuracy',
        note: 'A point with few pictures can lie anywhere.',
        draw: (width) =>
          lineChart({
            width,
            height: 240,
            series,
            reference: [
              [least, least],
              [1, 1],
            ],
            x: {label: 'Probability of the likeliest class', format: percent},
            y: {label: 'Correct', domain: [0, 1.02], format: percent},
          }),
      }),
      table({
        name: 'calibration',
        title: 'The points',
        pageSize: 20,
        rows: study.calibration.map((row) => ({...row, set: setName(row.test_set)})),
        columns: [
          {key: 'set', label: 'Test set'},
          {key: 'pictures', label: 'Pictures', digits: 0},
          {key: 'confidence', label: 'Probability', digits: 2, show: (row) => percent(row.confidence)},
          {key: 'accuracy', label: 'Correct', digits: 2, show: (row) => percent(row.accuracy)},
        ],
      }),
    ),
  );
}
