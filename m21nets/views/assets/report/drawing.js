// Drawing in SVG. Looks are set as attributes, so that a saved picture keeps them.
"use strict";

const pageStyle = getComputedStyle(document.body);
const FONT = pageStyle.fontFamily;
const roleColor = (role) => pageStyle.getPropertyValue(`--${role}`).trim();
const [INK, MUTED, NEUTRAL, FAINT] = ["ink", "muted", "neutral", "faint"].map(roleColor);
const [ACCENT, RULE, DENSE] = ["accent", "rule", "dense"].map(roleColor);

const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
const tint = (color, share) =>
  `rgb(${channels(color).map((c) => Math.round(c + (255 - c) * share))})`;
const tenths = (pixels) => Math.round(10 * pixels) / 10;

const picture = (width, height, ...children) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, "font-family": FONT }, ...children);

// Our own drawings of staves, maps and scores come as text.
const parseSvg = (text) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;

// Words whose middle is at the height `y`.
function write(words, x, y, { size = 11, fill = MUTED, anchor = "start", weight = 400 } = {}) {
  const style = { fill, "font-size": size, "font-weight": weight, "text-anchor": anchor };
  return svg("text", { x: tenths(x), y: tenths(y + 0.35 * size), ...style }, `${words}`);
}

// The width of some words, which is a little more than it would be if they were not bold.
const widthOf = (() => {
  const [context, widths] = [el("canvas").getContext("2d"), new Map()];
  context.font = `600 100px ${FONT}`;
  return (words, size) => {
    if (!widths.has(words)) widths.set(words, context.measureText(words).width / 100);
    return size * widths.get(words);
  };
})();

// Any number of rectangles [x, y, width, height] as one element, which is quick to draw.
function rectangles(list, fill) {
  const outline = ([x, y, width, height]) =>
    `M${tenths(x)} ${tenths(y)}h${tenths(width)}v${tenths(height)}h${-tenths(width)}z`;
  return svg("path", { d: list.map(outline).join(""), fill });
}

// Copies of some pictures, one under another, as a single picture.
function stacked(pictures) {
  let [width, top] = [0, 0];
  const copies = pictures.map((original) => {
    const [copy, box] = [original.cloneNode(true), original.viewBox.baseVal];
    const place = { y: top, width: box.width, height: box.height };
    for (const [name, value] of Object.entries(place)) copy.setAttribute(name, value);
    [width, top] = [Math.max(width, box.width), top + box.height];
    return copy;
  });
  return picture(width, top, ...copies);
}

// Adds the button that saves a section's view, which `draw` returns, to the section's heading.
function offerAsSvg(section, name, draw) {
  const save = () => saveSvg(draw(), `${document.title} - ${name}`);
  const properties = { ariaLabel: `Save the ${name} as SVG` };
  section.querySelector(".heading").append(control("Save SVG", save, properties));
}

// Adds the buttons and keys that zoom a view, whose `zoomBy(0)` shows all of it.
function offerZoom(section, name, box, zoomBy) {
  const STEP = 1.6;
  for (const [text, ariaLabel, keys, factor] of [
    ["−", `Zoom out of the ${name}`, "-", 1 / STEP],
    ["+", `Zoom in on the ${name}`, "+=", STEP],
    ["Fit", `Show the whole ${name}`, "0", 0],
  ]) {
    section.querySelector(".heading").append(control(text, () => zoomBy(factor), { ariaLabel }));
    box.addEventListener("keydown", (event) => {
      if (keys.includes(event.key) && !event.ctrlKey && !event.metaKey) zoomBy(factor);
    });
  }
  const zoomAtPointer = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(2 ** clamp(-event.deltaY / 100, -0.5, 0.5), event);
  };
  box.addEventListener("wheel", zoomAtPointer, { passive: false });
}
