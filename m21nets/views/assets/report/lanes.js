// Lanes on one axis of time. A lane has a `height`, perhaps a `title`, and:
//   draw(view): its SVG elements, from y = 0 down to its height
//   marks(): what stands in the left margin, as [words, y]
//   at(time, y, view): what lies under the pointer, as { text, choose }
// A view has the times `start` and `end`, pixels per quarter note as `scale`, and `x(time)`.
"use strict";

const MARGIN = 52; // pixels for the marks on the left

function viewOf(start, end, room) {
  const width = Math.max(room, 4 * MARGIN); // a page in a hidden frame has no room at all
  const scale = (width - MARGIN) / (end - start);
  const x = (time) => MARGIN + (clamp(time, start, end) - start) * scale;
  const view = { start, end, width, scale, x };
  view.ticks = bars.metred ? barTicks(view) : secondTicks(view);
  view.holds = (stretch) => stretch.end > start && stretch.start < end;
  return view;
}

const TICK_ROOM = 36; // pixels
const roundStep = (least, steps) => steps.find((step) => step >= least) ?? Math.ceil(least);

// The bars to number: as many as leave room, at round numbers.
function barTicks({ start, end, scale }) {
  const barWidth = (scale * (data.end - data.start)) / bars.start.length;
  const step = roundStep(TICK_ROOM / barWidth, [1, 2, 5, 10, 20, 50, 100, 200, 500]);
  const ticks = [];
  for (let bar = barAt(start); bars.start[bar] < end; bar++) {
    const [time, text] = [bars.start[bar], bars.number[bar]];
    const isRound = (text % step === 0 || text === 1) && !bars.missing[bar];
    const room = Math.min(time - (ticks.at(-1)?.time ?? -Infinity), end - time) * scale;
    if (isRound && time >= start && room > widthOf(`${text}`, 11) + 8) ticks.push({ time, text });
  }
  return ticks;
}

function secondTicks({ start, end, width, x }) {
  const [first, last] = [secondsAt(start), secondsAt(end)];
  const least = (1.5 * TICK_ROOM * (last - first)) / width;
  const step = roundStep(least, [1, 2, 5, 10, 20, 30, 60, 120, 300, 600]);
  return range(Math.ceil(first / step), Math.ceil(last / step))
    .map((count) => ({ time: timeAt(count * step), text: count * step }))
    .filter(({ time }) => x(time) < width - TICK_ROOM);
}

const tickLines = (view, height) =>
  rectangles(
    view.ticks.map(({ time }) => [Math.round(view.x(time)), 0, 1, height]),
    RULE,
  );

// A stretch of time as a rectangle, with a gap after it if there is room for one.
function boxOf(view, { start, end }, y, height) {
  const width = view.x(end) - view.x(start);
  return [view.x(start), y, Math.max(width - (width > 4), 1), height];
}

// A box with the first of some names that fits in it.
function namedBox([x, y, width, height], names, fill, ink) {
  const style = { size: height > 20 ? 12 : 11, fill: ink, anchor: "middle", weight: 600 };
  const name = names.find((each) => widthOf(each, style.size) + 2 < width);
  const words = name ? [write(name, x + width / 2, y + height / 2, style)] : [];
  return [rectangles([[x, y, width, height]], fill), ...words];
}

// What the pointer finds in an occurrence of a series.
const foundIn = (series, occurrence) =>
  occurrence && {
    text: `${occurrence.name}: ${occurrence.label}`,
    choose: () => choice.choose(series, occurrence),
  };

// The lanes one under another, as a picture, with the top of each lane in its `tops`.
function drawLanes(lanes, view) {
  const [TITLE, GAP] = [24, 2];
  const tops = new Map();
  let bottom = 0;
  const groups = lanes.map((lane) => {
    const top = bottom + (lane.title ? TITLE : 0);
    tops.set(lane, top);
    bottom = top + lane.height + GAP;
    const style = { size: 10, anchor: "end" };
    const marks = lane.marks().map(([words, y]) => write(words, MARGIN - 5, y, style));
    const title = lane.title ? write(lane.title, MARGIN, -10, { size: 12, weight: 600 }) : null;
    const group = svg("g", { class: lane.name, transform: `translate(0 ${top})` });
    fill(group, [title, ...marks, ...lane.draw(view)]);
    return group;
  });
  return Object.assign(picture(view.width, bottom, ...groups), { tops, view });
}

// Lets the pointer read and choose in a holder of `drawLanes`.
function followPointer(holder, readout) {
  const hint = readout.textContent;
  function pointAt({ clientX, clientY }) {
    const { tops, view } = holder.firstChild;
    const { left, top, width } = holder.firstChild.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top].map((offset) => (offset * view.width) / width);
    const time = view.start + Math.max(x - MARGIN, 0) / view.scale;
    const [lane, laneTop] = [...tops].find(([{ height }, at]) => at <= y && y < at + height) ?? [];
    const found = lane?.at?.(time, y - laneTop, view);
    const place = found?.time === undefined ? barOf(time) : placeOf(found.time);
    readout.textContent = [place, found?.text ?? keyAt(time)].join(" · ");
    holder.style.cursor = found?.choose ? "pointer" : "";
    return found;
  }
  holder.onpointermove = pointAt;
  holder.onclick = (event) => pointAt(event)?.choose?.();
  holder.onmouseleave = () => (readout.textContent = hint);
}
