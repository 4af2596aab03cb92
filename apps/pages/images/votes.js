// The votes file: consensus, the models against it, and what reading the article changed.

/** @param {Study} study */
function votesFinding({votes, saved}) {
  /** @type {CsvRow[]} */
  const rows = votes.table.filter((/** @type {CsvRow} */ row) => row.votes === 'majority' && row.tag === '');
  const ours = rows.find((row) => row.model === saved),
    guess = rows.find((row) => row.model === 'majority');
  if (!ours || !guess)
    return 'No held-out picture has a majority of votes for one class, so the votes measure no model.';
  const judged = `${num(guess.p_value) < 0.05 ? 'beyond' : 'within'} noise, ${pText(guess.p_value)}`;
  return (
    `Does it agree with the votes? It gives the majority's label to ${percent(ours.accuracy, 1)} of ` +
    `${plural(ours.pictures, 'held-out picture')}, where always naming the commonest class gives ` +
    `${percent(guess.accuracy, 1)} (${judged}).`
  );
}

/** @param {Study} study @param {string} kind */
function voteTable(study, kind) {
  /** @type {CsvRow[]} */
  const all = study.votes.table;
  const title = `Accuracy on ${kind} votes`,
    models = [...new Set([study.saved, ...mainModels.keys()])].filter((model) => all.some((row) => row.model === model));
  /** @type {Row[]} */
  const rows = [
    ...groupBy(
      all.filter((row) => row.votes === kind),
      (row) => row.tag,
    ),
  ].map(([name, group]) => ({
    tag: name || 'All pictures',
    pictures: num(group[0].pictures),
    ...Object.fromEntries(
      group.flatMap(({model, accuracy, low, high}) => [
        [model, num(accuracy)],
        [`${model}_low`, low],
        [`${model}_high`, high],
      ]),
    ),
  }));
  if (!rows.length) return missing(title, `No held-out picture has a ${kind} vote for one class.`);
  const tags = rows.slice(1).sort((a, b) => b.pictures - a.pictures);
  const mean = {
    tag: 'Mean of the tags',
    pictures: '',
    ...Object.fromEntries(models.map((model) => [model, tags.reduce((sum, row) => sum + row[model], 0) / tags.length])),
  };
  const node = table({
    name: `votes-${kind}`,
    title,
    note: study.baselines.every(({name}) => models.includes(name)) ? undefined : 'Run “slant images votes” again to add the newer baselines.',
    rows: [rows[0], ...(tags.length > 1 ? [mean] : []), ...tags],
    columns: [
      {key: 'tag', label: 'Tag'},
      {key: 'pictures', label: 'Pictures', digits: 0},
      ...models.map((key) => ({key, label: modelName(key), digits: 2, interval: [`${key}_low`, `${key}_high`]})),
    ],
  });
  node.classList.add('stacked');
  return node;
}

/** @param {Study} study */
function changesPanel({votes: {changes, moves}}) {
  if (!changes) return missing('Once the article was read', 'No vote has a vote_with_text.');
  const rows = [
    ['same', "The outlet's label"],
    ['other', 'Another label'],
    ['unclear', 'Unclear'],
  ].map(([key, vote]) => ({vote, before: changes.before[key], after: changes.after[key]}));
  return columns(
    table({
      name: 'votes-and-outlets',
      title: 'Once the article was read',
      rows,
      note: `${fixed(changes.changed, 0)} of ${plural(changes.votes, 'vote')} changed. Counted here: those whose outlet has a class.`,
      columns: [
        {key: 'vote', label: 'Vote'},
        {key: 'before', label: 'Picture alone', digits: 0},
        {key: 'after', label: 'With the article', digits: 0},
      ],
    }),
    table({
      name: 'vote-changes',
      title: 'From what to what',
      rows: moves,
      columns: [
        {key: 'vote', label: 'Picture alone', show: (row) => tag(row.vote)},
        {key: 'vote_with_text', label: 'With the article', show: (row) => tag(row.vote_with_text)},
        {key: 'votes', label: 'Votes', digits: 0},
      ],
    }),
  );
}

/** @param {Study} study */
function votesSection(study) {
  const {
    counts,
    agreement,
    consensus_and_outlet: {same, other},
  } = study.votes;
  return section(
    'votes',
    'Against the votes',
    paragraph(
      "Here a picture's label is the side that more than half of its votes chose, whatever its outlet (the " +
        "paper's Table 2). A tag says what in the picture decided the vote. Brackets are 95% intervals.",
    ),
    tiles([
      [fixed(counts.votes, 0), `votes on ${plural(counts.pictures, 'picture')}`],
      [fixed(counts.majority, 0), `have a majority; ${fixed(counts.unanimous, 0)} are unanimous`],
      [percent(same / (same + other)), "of majorities match the outlet's label"],
      ...(agreement
        ? [
            [`${fixed(agreement.mean_agreeing)} of ${fixed(agreement.mean_votes, 1)}`, 'votes agree, on average'],
            [fixed(agreement.alpha), "Krippendorff's alpha (0 is chance, 1 is full agreement)"],
          ]
        : []),
    ]),
    counts.left_out_as_trained_on > 0 &&
      caution(
        `Left out of the accuracies: ${plural(counts.left_out_as_trained_on, 'picture')} ` +
          'that the models were trained or validated on. “slant images run --votes” keeps voted pictures out of training.',
      ),
    counts.left_out_as_untested > 0 &&
      note(`Left out as being in neither test set: ${plural(counts.left_out_as_untested, 'picture')}.`),
    counts.skipped_records > 0 &&
      caution(`Passed over: ${plural(counts.skipped_records, 'vote')}. votes/skipped.csv tells why.`),
    voteTable(study, 'majority'),
    voteTable(study, 'unanimous'),
    shortenedNote(study, 'votes/accuracy.csv'),
    changesPanel(study),
  );
}
