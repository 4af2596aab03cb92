// The run's data, and the names under which the page shows its parts.

/** @typedef {Awaited<ReturnType<typeof readStudy>>} Study */

async function readStudy() {
  const summary = await readJson('summary.json'),
    parts = await readJson('study.json');
  /** @type {Record<string, CsvRow[]>} */
  const tables = {};
  for (const name of ['evaluation', 'comparisons', 'breakdown', 'training']) tables[name] = await readCsv(`${name}.csv`);
  const baselines = await readBaselines(parts.baselines, tables),
    {evaluation, comparisons, breakdown, training} = tables;
  return {
    summary,
    evaluation,
    /** @type {string} */ saved: summary.saved_model,
    /** @type {string[]} */ classes: summary.classes,
    /** The unseen outlets come first. */
    testSets: ['unseen_outlets', 'random'].filter((set) => evaluation.some((row) => row.test_set === set)),
    models: [...new Set(evaluation.map((row) => row.model))],
    comparisons,
    breakdown,
    outletScores: await readCsv('outlet_scores.csv'),
    calibration: await readCsv('calibration.csv'),
    training,
    /** @type {Record<string, string>} */ evidence: await readJson('evidence.json'),
    /** @type {string[]} */ shortened: parts.shortened,
    data: parts.data,
    galleries: parts.galleries,
    duplicates: parts.duplicates,
    baselines,
    pairs: parts.pairs,
    faces: parts.faces ? await readFaces(parts.faces) : null,
    words: parts.words && {
      ...parts.words,
      list: await readCsv('words/words.csv'),
      measures: await readCsv('words/word_evaluation.csv'),
    },
    votes: parts.votes && {
      ...parts.votes,
      table: await readCsv('votes/accuracy.csv'),
      moves: await readCsv('votes/changes.csv'),
    },
  };
}

/** The models of Table 1, in its order. Baselines join it. */
const mainModels = new Map([
  ['majority', 'Commonest class'],
  ['resnet', 'Plain ResNet'],
  ['frozen_resnet', 'Frozen ResNet'],
  ['two_stage', 'Two-stage model'],
  ['image_and_text', 'Picture and text'],
]);

/** Each baseline's side features without the picture. Models in neither map are ablations. @type {Map<string, string>} */
const sideModels = new Map();

/** @param {string} model */
function modelName(model) {
  if (model.startsWith('without ')) return `W${model.slice(1)}`;
  if (model === 'first_1_sentences') return 'First sentence';
  return mainModels.get(model) ?? sideModels.get(model) ?? humanised(model);
}

/** @param {string} set */
function setName(set) {
  return set === 'unseen_outlets' ? 'Unseen outlets' : set === 'random' ? 'Random test' : `O${set.slice(1)}`;
}

/** @param {string} set */
function setStyle(set) {
  return seriesStyle(set === 'random' ? 1 : 0);
}

/** @param {Study} study @param {string} set @param {string} model @param {string} measure @returns {CsvRow | undefined} */
function estimateOf(study, set, model, measure) {
  return study.evaluation.find((row) => row.test_set === set && row.model === model && row.measure === measure);
}

/**
 * Balanced accuracy, unless the test set has one class only.
 * @param {Study} study @param {string} set
 */
function leadMeasure(study, set) {
  return estimateOf(study, set, study.saved, 'balanced_accuracy') ? 'balanced_accuracy' : 'accuracy';
}

/**
 * A model less another, and what the paired test makes of it.
 * @param {Study} study @param {string} set @param {string} other
 */
function gapTo(study, set, other, model = study.saved) {
  const measure = leadMeasure(study, set);
  const row = study.comparisons.find(
    (it) => it.test_set === set && it.model === model && it.against === other && it.measure === measure,
  );
  const value = num(row?.difference ?? ''),
    p = num(row?.p_value ?? '');
  /** @type {'untested' | 'noise' | 'ahead' | 'behind'} */
  const verdict = Number.isNaN(p)
    ? 'untested'
    : row?.beyond_noise !== 'true'
      ? 'noise'
      : value > 0
        ? 'ahead'
        : 'behind';
  return {value, low: num(row?.low ?? ''), high: num(row?.high ?? ''), p, verdict};
}

/** @param {unknown} p */
function pText(p) {
  return num(p) < 0.001 ? 'p\u00a0<\u00a00.001' : `p\u00a0=\u00a0${fixed(p, num(p) < 0.1 ? 3 : 2)}`;
}

/** @param {Study} study */
function guessingCaution(study) {
  return (
    gapTo(study, study.testSets[0], 'majority').verdict !== 'ahead' &&
    caution('This model has not been shown to beat guessing, so do not read a leaning into what follows.')
  );
}

/** @param {Study} study @param {string} file */
function shortenedNote(study, file) {
  return study.shortened.includes(file) && caution(`Only a part fits this page. ${file} in the run's folder has all.`);
}
