// The top, middle and bottom of an axis, side by side.

/**
 * @param {object} options
 * @param {string} options.name
 * @param {string} options.title
 * @param {string} options.note
 * @param {CsvRow[]} options.rows In order, each with its `part`.
 * @param {string[]} options.texts The fields to save as text.
 * @param {string[]} options.numbers
 * @param {number} options.limit How many of each part show at first.
 * @param {(row: CsvRow) => HTMLElement} options.entry
 */
function ranking({name, title, note: remark, rows, texts, numbers, limit, entry}) {
  const fields = [
    ...['part', ...texts].map((key) => ({key, label: humanised(key)})),
    ...numbers.map((key) => ({key, label: humanised(key), digits: 0})),
  ];
  const parts = [...groupBy(rows, (row) => row.part)],
    lists = el('div', {class: 'ranking'});
  const draw = (/** @type {number} */ most) =>
    fill(
      lists,
      ...parts.map(([part, own]) => {
        const hidden = Math.max(own.length - most, 0),
          first = {top: 0, bottom: hidden}[part] ?? Math.floor(hidden / 2);
        return el('div', {}, el('h4', {}, humanised(part)), el('ol', {}, ...own.slice(first, first + most).map(entry)));
      }),
    );
  const all = button(`Show all ${rows.length}`, () => {
    draw(Infinity);
    all.hidden = true;
  });
  draw(limit);
  return el(
    'div',
    {class: 'panel', 'data-ranking': name},
    csvHead(name, title, fields, rows),
    note(remark),
    lists,
    parts.some(([, own]) => own.length > limit) && controlBar(all),
  );
}
