// What the run found, in plain sentences.

/** @typedef {{text: string, tone?: 'good' | 'warning'}} Finding */

/**
 * "balanced accuracy is 61% (95% interval 52% to 70%)".
 * @param {Study} study @param {string} set @param {string} model
 */
function scoreText(study, set, model) {
  const measure = leadMeasure(study, set),
    {value, low, high} = estimateOf(study, set, model, measure) ?? {};
  const range = low ? `95% interval ${percent(low, 1)} to ${percent(high, 1)}` : 'too few outlets for an interval';
  return `${measure.replace('_', ' ')} is ${percent(value, 1)} (${range})`;
}

/** @param {Study} study @param {string} set @returns {Finding} */
function chanceFinding(study, set) {
  const {verdict, p} = gapTo(study, set, 'majority'),
    measure = leadMeasure(study, set);
  const guess = estimateOf(study, set, 'majority', measure);
  const where = set === 'random' ? 'On new pictures from the outlets it trained on' : 'On outlets it never saw';
  const claim = {
    ahead: 'the model tells the label from a picture alone better than guessing',
    noise: 'the model cannot be told from guessing: the difference is within noise',
    behind: 'the model does worse than guessing',
    untested: 'there are too few outlets to tell the model from guessing',
  }[verdict];
  return {
    tone: set !== study.testSets[0] ? undefined : verdict === 'ahead' ? 'good' : 'warning',
    text:
      `${where}, ${claim}. Over ${plural(guess?.pictures, 'picture')} its ${scoreText(study, set, study.saved)}, ` +
      `where always naming the commonest class gives ${percent(guess?.value, 1)}` +
      `${verdict === 'untested' ? '' : `; ${pText(p)}`}.`,
  };
}

/**
 * A model against another, on each test set.
 * @param {Study} study @param {string} other
 */
function gapsText(study, other, model = study.saved) {
  return study.testSets
    .map((set) => {
      const {value, p, verdict} = gapTo(study, set, other, model);
      const size =
        Math.abs(value) < 5e-4
          ? 'level'
          : `${fixed(100 * Math.abs(value), 1)} points ${value > 0 ? 'ahead' : 'behind'}`;
      const judged =
        verdict === 'untested'
          ? 'too few outlets to test'
          : `${verdict === 'noise' ? 'within' : 'beyond'} noise, ${pText(p)}`;
      return `${size} on ${set === 'random' ? 'the random test' : 'unseen outlets'} (${judged})`;
    })
    .join(', and ');
}

/** @param {Study} study @returns {Finding[]} */
function methodFindings(study) {
  const texts = [];
  if (study.summary.options.quick)
    texts.push(
      'This was a quick run: only a last layer was trained, on a frozen ResNet, so there is no two-stage model.',
    );
  else if (study.saved !== 'two_stage')
    texts.push('No training picture had an article, so there is no two-stage model, only a plain ResNet.');
  else if (study.models.includes('resnet'))
    texts.push(
      `Does training with the articles help? Against a plain ResNet, the two-stage model is ${gapsText(study, 'resnet')}.`,
    );
  if (study.models.includes('image_and_text'))
    texts.push(
      'Is the picture enough? Against a model that also reads the article when it is tested, the picture ' +
        `alone is ${gapsText(study, 'image_and_text')}.`,
    );
  return texts.map((text) => ({text}));
}

/** @param {Study} study */
function findingsSection(study) {
  const {
    summary: {counts, why_no_unseen_outlets: whyNone},
    testSets,
    saved,
  } = study;
  const items = testSets.map((set) => chanceFinding(study, set));
  if (whyNone)
    items.unshift({
      tone: 'warning',
      text:
        `No outlet was held out, because ${whyNone}. These scores may reward ` +
        'learning watermarks, and say nothing about a new outlet.',
    });
  if (testSets.length > 1)
    items[1].text += " This test, the paper's, also rewards learning each outlet's watermark and house style.";
  items.push(...methodFindings(study));
  items.push(...study.baselines.map((baseline) => ({text: baselineFinding(study, baseline)})));
  if (study.votes) items.push({text: votesFinding(study)});
  if (study.words) items.push({text: wordsFinding(study)});
  if (study.faces) items.push({text: facesFinding(study.faces)});
  if (counts.skipped_records > 0)
    items.push({text: `Passed over: ${plural(counts.skipped_records, 'record')}. The run's skipped.csv tells why.`});
  return section(
    'findings',
    'Findings',
    findingList(items),
    el(
      'p',
      {class: 'label-note'},
      el(
        'strong',
        {},
        'The label is always the leaning of the outlet that published a picture, ' + 'never that of a person in it.',
      ),
      ' Nothing here says what anyone pictured believes.',
    ),
    tiles([
      ...testSets.map((set) => [
        percent(estimateOf(study, set, saved, leadMeasure(study, set))?.value, 1),
        `${leadMeasure(study, set).replace('_', ' ')}, ${setName(set).toLowerCase()}`,
      ]),
      [fixed(counts.kept_pictures, 0), 'distinct pictures'],
      [fixed(study.data.outlets.all, 0), 'outlets'],
      [fixed(study.classes.length, 0), `classes: ${shortened(study.classes.join(', '), 60)}`],
    ]),
  );
}
