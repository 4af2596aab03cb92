// The parts of a page that hold no figure or table.

/**
 * Builds the page. `body[data-state]` becomes "ready" or "failed".
 * @param {() => Promise<{title: string, subtitle: string, sections: HTMLElement[]}>} build
 */
async function startReport(build) {
  const [header, nav, main] = document.querySelectorAll('body > header, body > nav, main');
  try {
    await readBlockNames();
    const {title, subtitle, sections} = await build();
    document.title = title;
    fill(header, el('h1', {}, title), el('p', {class: 'note'}, subtitle));
    fill(nav, ...sections.map((part) => el('a', {href: `#${part.id}`}, humanised(part.id.replaceAll('-', ' ')))));
    fill(main, ...sections);
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
    document.body.dataset.state = 'ready';
  } catch (error) {
    fill(main, caution(`This report could not be shown (${error}). It needs a browser from 2023 or later.`));
    document.body.dataset.state = 'failed';
    throw error;
  }
}

/** @param {string} id Also its name in the menu. @param {string} title @param {Child[]} children */
function section(id, title, ...children) {
  return el('section', {id}, el('h2', {}, title), ...children);
}

/**
 * Warnings come first, whatever the order given.
 * @param {{text: string, tone?: 'good' | 'warning'}[]} items
 */
function findingList(items) {
  const ordered = [...items].sort((a, b) => Number(b.tone === 'warning') - Number(a.tone === 'warning'));
  return el(
    'ul',
    {class: 'findings'},
    ...ordered.map(({text, tone}) => {
      const lead = tone ? (/^.*?([:.](?=\s)|$)/s.exec(text)?.[0] ?? '') : '';
      return el('li', {class: tone}, lead && el('strong', {}, lead), text.slice(lead.length));
    }),
  );
}

/**
 * Headline numbers.
 * @param {string[][]} items Pairs of value and label.
 */
function tiles(items) {
  return el(
    'dl',
    {class: 'tiles'},
    ...items.map(([value, label]) => el('div', {}, el('dt', {}, label), el('dd', {}, value))),
  );
}

/** @param {Child[]} children */
function paragraph(...children) {
  return el('p', {}, ...children);
}

/** @param {Child[]} children */
function note(...children) {
  return el('p', {class: 'note'}, ...children);
}

/** @param {string} text */
function caution(text) {
  return el('p', {class: 'caution'}, text);
}

/**
 * Stands where a panel would be, if the data could give it.
 * @param {string} title
 * @param {string} why
 */
function missing(title, why) {
  return el('div', {class: 'panel missing'}, el('h3', {}, title), note(`Not available. ${why}`));
}

/**
 * Side by side where there is room.
 * @param {Child[]} children
 */
function columns(...children) {
  return el('div', {class: 'columns'}, ...children);
}

/** @param {Child[]} children */
function controlBar(...children) {
  return el('div', {class: 'controls'}, ...children);
}

/**
 * Closed until asked for.
 * @param {string} title
 * @param {Child[]} children
 */
function folded(title, ...children) {
  return el('details', {}, el('summary', {}, title), ...children);
}

/**
 * The inputs, options and times of summary.json.
 * @param {any} summary
 */
function provenance(summary) {
  /** @param {object} values @returns {{key: string, value: string}[]} */
  const pairs = (values, prefix = '') =>
    Object.entries(values ?? {}).flatMap(([key, value]) =>
      value?.constructor === Object
        ? pairs(value, `${prefix}${key} `)
        : [{key: humanised(prefix + key), value: String(value ?? '')}],
    );
  return section(
    'run',
    'How this was made',
    paragraph(
      `Slant ${summary.slant_version}, command “slant ${summary.command}”. This file holds its own data, ` +
        'and works offline.',
    ),
    table({
      name: 'inputs',
      title: 'Inputs',
      rows: summary.inputs,
      columns: [
        {key: 'role', label: 'Role'},
        {key: 'path', label: 'File'},
        {key: 'bytes', label: 'Bytes', digits: 0},
        {key: 'sha256', label: 'SHA-256', prose: true},
      ],
    }),
    folded(
      'Options and times',
      columns(
        table({
          name: 'options',
          title: 'Options',
          rows: pairs(summary.options),
          pageSize: 100,
          columns: [
            {key: 'key', label: 'Option'},
            {key: 'value', label: 'Value'},
          ],
        }),
        table({
          name: 'seconds',
          title: 'Times',
          rows: pairs(summary.seconds),
          pageSize: 100,
          columns: [
            {key: 'key', label: 'Stage'},
            {key: 'value', label: 'Seconds', digits: 2},
          ],
        }),
      ),
    ),
  );
}
