// Quote volume along a speech: a strip for each side, on one scale.

/** @param {Speech} speech @param {Sides} sides @param {number} width @param {(passage: Passage) => void} choose */
function drawVolume(speech, sides, width, choose) {
  const starts = [...speech.text.matchAll(/\S+/g)].map((word) => word.index ?? 0);
  const wordsBefore = (/** @type {number} */ offset) => {
    let low = 0,
      high = starts.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = starts[middle] < offset ? [middle + 1, high] : [low, middle];
    }
    return low;
  };
  const stretches = stretchesOf(speech).map((stretch) => ({...stretch, counts: countBySide(stretch.counted, sides)}));
  const peak = stretches.reduce((most, {counts}) => Math.max(most, ...counts), 1),
    step = peak * 1.5;
  const strips = [1, 2, 0].filter((side) =>
    side === 1 ? stretches.some(({counts}) => counts[1]) : sides.groups[side].label,
  );
  const area = plot({
    width,
    height: 85 * Math.max(strips.length, 1.5),
    x: {domain: [0, Math.max(starts.length, 1)], label: 'Words into the speech'},
    y: {
      domain: [0, step * Math.max(strips.length, 1)],
      label: 'Quotes',
      ticks: strips.flatMap((_, i) => [i * step, i * step + peak]),
      format: (value) => fixed(value % step, 0),
    },
  });
  /** @param {{begin: number, end: number}} span @param {number} top @param {number} bottom @param {string} fill */
  const bar = ({begin, end}, top, bottom, fill) => {
    const x = area.x(wordsBefore(begin));
    return svg('rect', {
      x: px(x),
      y: px(top),
      width: px(Math.max(area.x(wordsBefore(end)) - x, 1) + 0.3),
      height: px(bottom - top),
      fill,
    });
  };
  strips.forEach((side, i) => {
    const {label, style} = sides.groups[side],
      floor = area.y(i * step),
      heading = area.y(i * step + peak) - 9;
    area.root.append(
      segment(area.left, floor, area.right, floor),
      marker(style, area.left + 8, heading, 4),
      caption(label, area.left + 18, heading),
    );
    for (const stretch of stretches.filter(({counts}) => counts[side]))
      area.root.append(bar(stretch, area.y(i * step + stretch.counts[side]), floor, style.color));
  });
  for (const passage of speech.passages) {
    const words = shortened(speech.text.slice(passage.begin, passage.end), 70);
    const mark = bar(passage, area.top, area.bottom, 'none');
    mark.addEventListener('activate', () => choose(passage));
    area.root.append(described(mark, `“${words}” ${passageSummary(passage, sides)}`));
  }
  return area.root;
}
