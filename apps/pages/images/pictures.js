// The parts of the page that show pictures.

/**
 * @typedef {{row: number, id: string, outlet: string, label: string, kept: boolean, predicted?: string,
 *            probability?: number, split?: string, copies?: number, has_word?: boolean, text?: string,
 *            score?: number}} Card
 */

/** @param {string} name @param {string} text */
function pictureFrame(name, text) {
  const src = pictureUrl(name);
  return el('div', {class: 'frame'}, src ? el('img', {src, alt: text, title: text}) : 'The file can no longer be read');
}

/**
 * The label stands beside the outlet, whose it is.
 * @param {Card} card @param {Child[]} remarks
 */
function sourceCaption(card, ...remarks) {
  const source = card.outlet ? shortened(card.outlet, 60) : shortened(card.id, 60);
  return el(
    'figcaption',
    {},
    ...remarks,
    el('div', {class: 'source'}, source),
    card.label && el('div', {class: 'source'}, tag(`${card.label} outlet`, leaningStyle(card.label))),
  );
}

/** @param {Card} card @param {Child[]} remarks */
function pictureCard(card, ...remarks) {
  return el(
    'figure',
    {class: 'card'},
    pictureFrame(`picture/${card.row}`, `Picture ${card.id}`),
    sourceCaption(card, ...remarks),
  );
}

/** @param {string} title @param {string} remark @param {'singles' | 'doubles'} kind @param {Child[]} cards */
function gallery(title, remark, kind, cards) {
  return el(
    'div',
    {class: 'panel'},
    el('h3', {}, title),
    remark && note(remark),
    cards.length ? el('div', {class: `gallery ${kind}`}, ...cards) : note('There are none.'),
  );
}

/** @param {Card} card */
function copyCard({row, id, kept}) {
  return el(
    'figure',
    {class: 'card'},
    pictureFrame(`picture/${row}`, `Picture ${id}`),
    el('figcaption', {class: 'source'}, `${kept ? 'Kept' : 'Removed'}: ${shortened(id, 60)}`),
  );
}

/** @param {string} heading @param {HTMLElement[]} cards */
function pairCard(heading, cards) {
  return el('div', {class: 'card'}, el('div', {class: 'pair-head'}, heading), el('div', {class: 'double'}, ...cards));
}

/** @param {Study} study @param {Card} card */
function explainedCard(study, card) {
  const evidence = study.evidence[card.row],
    {predicted = '', probability = NaN} = card;
  const overlay =
    evidence && evidence !== 'positive'
      ? el('div', {class: 'frame'}, humanised(evidence))
      : pictureFrame(`overlay/${card.row}`, `Overlay on picture ${card.id}`);
  return el(
    'figure',
    {class: 'card'},
    el('div', {class: 'double'}, pictureFrame(`picture/${card.row}`, `Picture ${card.id}`), overlay),
    sourceCaption(
      card,
      el(
        'div',
        {},
        `Model: ${predicted} outlet, ${probability > 0.995 ? 'over 99%' : percent(probability)}`,
        card.split === 'unseen' && el('span', {class: 'source'}, ' · unseen outlet'),
      ),
    ),
  );
}

/** @param {Study} study */
function galleriesSection(study) {
  /** @type {{label: string | null, pictures: Card[]}[]} */
  const lists = study.galleries;
  return section(
    'pictures',
    'What the model looks at',
    paragraph(
      'Held-out pictures, each beside its Grad-CAM++ overlay: yellow is where the model found most for its answer, ' +
        'and dark is where it found least. Light on a logo or a caption bar means that it knows the outlet, not ' +
        'the politics. The answer is about the outlet, never about a person shown.',
    ),
    guessingCaution(study),
    lists.length <= study.classes.length &&
      note(`The first ${lists.length - 1} of ${study.classes.length} classes are shown.`),
    ...lists.map(({label, pictures}) =>
      gallery(
        label === null ? 'Most wrong' : sideOf(label) ? `Most ${label}` : `Most “${label}”`,
        label === null
          ? "The model was surest of another label than the outlet's."
          : `The model was surest that the outlet is “${label}”.`,
        'doubles',
        pictures.map((card) => explainedCard(study, card)),
      ),
    ),
  );
}

/** @param {Study} study */
function duplicatesSection(study) {
  const {
      counts,
      options: {threshold},
    } = study.summary,
    {merged, apart, largest} = study.duplicates;
  const cards = (/** @type {{match: number, pictures: Card[]}[]} */ pairs) =>
    pairs.map(({match, pictures}) => pairCard(`Match ${fixed(match, 3)}`, pictures.map(copyCard)));
  return section(
    'duplicates',
    'Near-duplicates',
    paragraph(
      `Two pictures count as one when their pixels match by ${fixed(threshold)} or more. That removed ` +
        `${plural(counts.removed_duplicates, 'copy', 'copies')} from ${plural(counts.duplicate_groups, 'group')}. ` +
        'These pairs lie nearest to that line, so that you can judge it.',
    ),
    gallery(
      'Counted as one: the weakest matches',
      'If these are different pictures, raise --threshold.',
      'doubles',
      cards(merged),
    ),
    gallery(
      'Kept apart: the strongest matches',
      'If these are copies, lower --threshold: a copy in both training and test flatters the model.',
      'doubles',
      cards(apart),
    ),
    largest.length > 0 &&
      gallery(
        'The largest groups',
        'The picture that was kept of each.',
        'singles',
        largest.map((/** @type {Card} */ card) => pictureCard(card, el('div', {}, plural(card.copies, 'picture')))),
      ),
  );
}

/** @param {Study} study */
function pairsSection(study) {
  /** @type {{topic: string, distance: number, pictures: Card[]}[]} */
  const pairs = study.pairs.shown;
  const count = study.pairs.counts.pairs;
  return section(
    'pairs',
    'Alike across the divide',
    paragraph(
      "Within each topic, the pictures that look most alike although their outlets' labels differ (the paper's " +
        'Figure 4). Copies are left out.',
    ),
    gallery(
      'The closest pairs',
      `${fixed(pairs.length, 0)} of the ${plural(count, 'pair')} in pairs/pairs.csv. ` +
        'A distance of 0 means the same features.',
      'doubles',
      pairs.map(({topic, distance, pictures}) =>
        pairCard(
          `${topic ? `${shortened(topic, 60)} · distance` : 'Distance'} ${fixed(distance)}`,
          pictures.map((card) => pictureCard(card)),
        ),
      ),
    ),
  );
}
