// The frame around a chart: it follows the page's width, saves as SVG, and reads its marks out.

/**
 * Lets pointer, touch and arrow keys read a mark.
 * @param {SVGElement} mark
 * @param {string} text
 */
function described(mark, text) {
  mark.dataset.note = text;
  return mark;
}

/** @param {HTMLElement} canvas @param {HTMLElement} readout */
function readMarks(canvas, readout) {
  const ring = svg('rect', {fill: 'none', stroke: colors.ink, 'stroke-width': 1.5, rx: 4, 'pointer-events': 'none'});
  const marks = () => /** @type {SVGGraphicsElement[]} */ ([...canvas.querySelectorAll('[data-note]')]);
  let current = -1;
  const choose = (/** @type {number} */ index) => {
    const mark = marks()[(current = index)];
    readout.textContent = mark?.dataset.note ?? '';
    if (!mark) return ring.remove();
    const {x, y, width, height} = mark.getBBox();
    mark.ownerSVGElement?.append(assemble(ring, {x: x - 3, y: y - 3, width: width + 6, height: height + 6}, []));
  };
  const activate = () => marks()[current]?.dispatchEvent(new Event('activate'));
  const point = (/** @type {MouseEvent} */ {clientX, clientY}) => {
    let nearest = -1,
      least = 24;
    marks().forEach((mark, index) => {
      const {left, right, top, bottom} = mark.getBoundingClientRect();
      const distance = Math.hypot(clientX - clamp(clientX, left, right), clientY - clamp(clientY, top, bottom));
      if (distance <= least) [nearest, least] = [index, distance];
    });
    choose(nearest);
  };
  canvas.addEventListener('pointermove', point);
  canvas.addEventListener('click', (event) => {
    point(event);
    activate();
  });
  canvas.addEventListener('keydown', (event) => {
    if (event.key === 'Enter') return activate();
    const last = marks().length - 1;
    const next = {ArrowRight: current + 1, ArrowLeft: current - 1, Home: 0, End: last}[event.key];
    if (next === undefined) return;
    event.preventDefault();
    choose(clamp(next, 0, last));
  });
}

/**
 * `draw` is called with a width in pixels whenever that changes, on `redraw()`, and for saving. Clicking a mark, or
 * Enter on it, sends it the event "activate".
 * @param {{name: string, title: string, note?: string, controls?: Child[],
 *          draw: (width: number) => SVGSVGElement}} options
 */
function figure({name, title, note: remark, controls, draw}) {
  const canvas = el('div', {
    class: 'canvas',
    tabindex: 0,
    role: 'img',
    'aria-label': `${title}. The left and right arrow keys read its points.`,
  });
  const readout = el('p', {class: 'readout', 'aria-live': 'polite'});
  let width = 0;
  const redraw = () => {
    readout.textContent = '';
    if (width > 0) fill(canvas, draw(width));
  };
  new ResizeObserver(() => {
    if (canvas.clientWidth === width) return;
    width = canvas.clientWidth;
    requestAnimationFrame(redraw);
  }).observe(canvas);
  readMarks(canvas, readout);
  const save = () => {
    const image = draw(Math.max(width, 640));
    for (const mark of image.querySelectorAll('[data-note]')) mark.removeAttribute('data-note');
    image.prepend(svg('title', {}, title), svg('desc', {}, remark));
    download(`${name}.svg`, 'image/svg+xml', new XMLSerializer().serializeToString(image));
  };
  const node = el(
    'figure',
    {class: 'panel', 'data-figure': name},
    el(
      'figcaption',
      {class: 'panel-head'},
      el('h3', {}, title),
      button('Save SVG', save, {'aria-label': `Save SVG: ${title}`}),
    ),
    remark && note(remark),
    controls && controlBar(...controls),
    canvas,
    readout,
  );
  return Object.assign(node, {redraw});
}
