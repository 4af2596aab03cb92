// How the two sides show public figures' faces.

/** The pictures of one face, in the order of `run::face_views`. */
const faceViews = new Map([
  ['original', 'Photograph'],
  ['reconstruction', 'Reconstruction'],
  ['far_left', 'Left, exaggerated'],
  ['left', 'Left average'],
  ['right', 'Right average'],
  ['far_right', 'Right, exaggerated'],
]);

/** @param {any} summary */
async function readFaces(summary) {
  return {
    counts: summary.counts,
    options: summary.options,
    /** @type {CsvRow[]} */ shown: summary.shown,
    figures: await readCsv('faces/figures.csv'),
    differences: await readCsv('faces/differences.csv'),
    predictor: await readCsv('faces/predictor.csv'),
  };
}

/** @typedef {Awaited<ReturnType<typeof readFaces>>} Faces */

/** @param {CsvRow} row */
function faceVerdict(row) {
  if (row.low === '') return 'Untested';
  if (row.beyond_noise !== 'true') return 'Within noise';
  return `Higher on the ${num(row.difference) > 0 ? 'right' : 'left'}`;
}

/** @param {Faces} faces */
function facesFinding({counts}) {
  if (counts.comparisons === 0)
    return 'Too few outlets on each side show a figure to test whether the sides pick different faces.';
  return (
    "Do the sides pick different pictures of a public figure's face? The difference is beyond noise in " +
    `${fixed(counts.differences_beyond_noise, 0)} of ${plural(counts.comparisons, 'comparison')} of an attribute.`
  );
}

/** @param {CsvRow} face */
function faceStrip({number, id, side, outlet}) {
  return el(
    'div',
    {class: 'gallery faces'},
    ...[...faceViews].map(([view, title], i) =>
      el(
        'figure',
        {class: 'card'},
        pictureFrame(`face/${number}/${view}`, i ? `Synthetic face: ${title}` : `The face in picture ${id}`),
        el(
          'figcaption',
          {},
          el('div', {}, title),
          el('div', {class: 'source'}, i ? 'Synthetic' : `${shortened(outlet || id, 40)} (${side})`),
        ),
      ),
    ),
  );
}

/** @param {Faces} faces @param {string} name @param {CsvRow[]} shown @param {number} number */
function figurePanel(faces, name, shown, number) {
  const rows = faces.differences.filter((row) => row.figure === name),
    clear = rows.filter((row) => row.beyond_noise === 'true');
  const verdicts = clear.map((row) => `“${row.attribute}” is ${faceVerdict(row).toLowerCase()}`);
  return el(
    'div',
    {class: 'panel'},
    el('h3', {}, shortened(name, 80)),
    clear.length > 0
      ? paragraph(`Beyond noise: ${shortened(verdicts.join('; '), 600)}.`)
      : caution('No attribute has been shown to differ between the sides, so read nothing into these shifts.'),
    ...shown.map(faceStrip),
    rows.length > 0 &&
      figure({
        name: `faces-${number + 1}`,
        title: `${shortened(name, 60)}: the right's mean score less the left's`,
        draw: (width) =>
          intervalChart({
            width,
            reference: 0,
            x: {label: 'Right less left'},
            rows: rows.slice(0, 40).map((row) => ({
              label: row.attribute,
              value: num(row.difference),
              low: num(row.low),
              high: num(row.high),
            })),
          }),
      }),
  );
}

/** @param {Study} study @param {Faces} faces */
function facesSection(study, faces) {
  const {counts, options} = faces;
  const areas = new Map(faces.predictor.map((row) => [row.name, row.auc]));
  return section(
    'faces',
    'Faces on each side',
    paragraph(
      `A predictor scored ${plural(counts.figure_faces - counts.repeated_faces, 'distinct face')} of ` +
        `${plural(counts.figures, 'public figure')} on attributes that it learned from ` +
        `${plural(counts.examples, 'rated face')}. Below, faces that the drawing model never saw are redrawn with ` +
        "their own scores, with the figure's average scores on each side, and with that difference stretched " +
        `${fixed(options.exaggeration, options.exaggeration % 1 ? 1 : 0)} times (the paper's Figure 3).`,
    ),
    caution(
      'The marked faces are synthetic, and no outlet published them. They illustrate which photographs were ' +
        "chosen, and say nothing of the person's feelings, character or politics.",
    ),
    ...[...groupBy(faces.shown, (row) => row.figure)].map(([name, shown], i) => figurePanel(faces, name, shown, i)),
    faces.shown.length < counts.redrawn_faces &&
      note(`${fixed(faces.shown.length, 0)} of the ${plural(counts.redrawn_faces, 'face')} redrawn are shown.`),
    table({
      name: 'face-differences',
      title: 'How each attribute differs',
      note:
        'Scores run from 0 to 1. Copies of a face count once, and only outlets count as independent; a test needs ' +
        'five on each side. With 95% confidence all the intervals hold together. An attribute whose predictor has ' +
        'an AUC near 0.5 does not measure what its name says.',
      rows: faces.differences.map((row) => ({...row, verdict: faceVerdict(row), auc: areas.get(row.attribute) ?? ''})),
      columns: [
        {key: 'figure', label: 'Figure'},
        {key: 'attribute', label: 'Attribute'},
        {key: 'left', label: 'Left', digits: 2},
        {key: 'right', label: 'Right', digits: 2},
        {key: 'difference', label: 'Right less left', digits: 2, interval: ['low', 'high']},
        {key: 'verdict', label: 'Verdict'},
        {key: 'auc', label: "Predictor's AUC", digits: 2},
      ],
    }),
    counts.faces_without_outlet > 0 &&
      caution(`No outlet is known for ${plural(counts.faces_without_outlet, 'face')}, so intervals may be too narrow.`),
    shortenedNote(study, 'faces/differences.csv'),
    table({
      name: 'face-figures',
      title: 'The figures',
      note: "Errors are root mean squares on held-out faces, in levels of 255. The mean face is the figure's own.",
      rows: faces.figures,
      columns: [
        {key: 'figure', label: 'Figure'},
        {key: 'known_by', label: 'Known by'},
        {key: 'left_faces', label: 'Faces on the left', digits: 0},
        {key: 'right_faces', label: 'On the right', digits: 0},
        {key: 'held_out', label: 'Held out', digits: 0},
        {key: 'reconstruction_error', label: 'Error of reconstructions', digits: 1},
        {key: 'mean_face_error', label: 'Of the mean face', digits: 1},
      ],
    }),
  );
}
