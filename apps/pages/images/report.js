// The images report: its order, and the count of its data.

const partNames = new Map([
  ['train', 'Training'],
  ['validation', 'Validation'],
  ['unseen', 'Unseen outlets'],
  ['test', 'Random test'],
  ['scored', 'Scored only: no class'],
  ['overlap', 'Set aside: article held out'],
  ['duplicate', 'Removed: near-duplicate'],
]);

/** @param {Study} study */
function dataSection({summary: {counts, unseen_outlets: unseen}, classes, data}) {
  const shown = classes.slice(0, 12);
  const rows = [...partNames]
    .filter(([key]) => counts.parts[key])
    .map(([key, part]) => {
      /** @type {Map<string, number>} */
      const sizes = new Map(Object.entries(counts.parts[key]));
      return {
        part,
        pictures: [...sizes.values()].reduce((a, b) => a + b, 0),
        outlets: data.outlets[key] ?? '',
        ...Object.fromEntries(shown.map((label, i) => [`class${i}`, sizes.get(label) ?? 0])),
      };
    })
    .filter((row) => row.pictures > 0);
  return section(
    'data',
    'The data',
    paragraph(
      `Of ${plural(counts.listed_pictures, 'picture')} listed, ${fixed(counts.pictures, 0)} could be read and ` +
        `${fixed(counts.kept_pictures, 0)} are distinct${data.topics ? `, on ${plural(data.topics, 'topic')}` : ''}. ` +
        'No group of near-duplicates and no article is on both sides of a split.',
      counts.pictures_without_known_words > 0 &&
        ` Without an article in known words: ${plural(counts.pictures_without_known_words, 'picture')}.`,
    ),
    table({
      name: 'data',
      title: 'Pictures in each part',
      rows,
      columns: [
        {key: 'part', label: 'Part'},
        {key: 'pictures', label: 'Pictures', digits: 0},
        ...shown.map((label, i) => ({key: `class${i}`, label, digits: 0})),
        {key: 'outlets', label: 'Outlets', digits: 0},
      ],
    }),
    unseen.length > 0 && note(`Held out whole: ${shortened(unseen.join(', '), 600)}.`),
  );
}

async function buildReport() {
  const study = await readStudy();
  const absent = ['pairs', 'words', 'votes', 'faces'].filter((name) => !(/** @type {Row} */ (study)[name]));
  absent.push(...[...baselineKinds.keys()].filter((kind) => study.baselines.every((it) => it.kind !== kind)));
  const made = provenance(study.summary);
  if (absent.length)
    made.append(note(`To add to this report: ${absent.map((name) => `“slant images ${name}”`).join(', ')}.`));
  return {
    title: 'What pictures tell about their outlets',
    subtitle: `${plural(study.summary.counts.kept_pictures, 'picture')}, by the method of Thomas and Kovashka (2019).`,
    sections: [
      findingsSection(study),
      modelsSection(study),
      galleriesSection(study),
      outletsSection(study),
      breakdownSection(study),
      calibrationSection(study),
      ablationsSection(study),
      study.baselines.length > 0 && baselinesSection(study),
      study.votes && votesSection(study),
      study.pairs && pairsSection(study),
      study.words && wordsSection(study),
      study.faces && facesSection(study, study.faces),
      dataSection(study),
      duplicatesSection(study),
      trainingSection(study),
      made,
    ].filter(Boolean),
  };
}
