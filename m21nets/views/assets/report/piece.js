// Looking things up in the piece. Times are in quarter notes, and a row is an index into `notes`.
"use strict";

const { notes, bars } = data;
const NOTE_COUNT = notes.onset.length;
const rootStyle = getComputedStyle(document.documentElement);
const [INK, MUTED, NEUTRAL, FAINT, ACCENT, RULE, DENSE] = [
  "ink",
  "muted",
  "neutral",
  "faint",
  "accent",
  "rule",
  "dense",
].map((role) => rootStyle.getPropertyValue(`--${role}`).trim());

const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
const tint = (color, share) =>
  `rgb(${channels(color).map((c) => Math.round(c + (255 - c) * share))})`;

// How many of the rising values are at most `limit`.
function countUpTo(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

const extent = (values) => [
  values.reduce((a, b) => Math.min(a, b)),
  values.reduce((a, b) => Math.max(a, b)),
];
const barAt = (time) => Math.max(countUpTo(bars.start, time + 1e-3) - 1, 0);
const spanStarts = data.spans.map((span) => span.start);
const spanAt = (time) => data.spans[Math.max(countUpTo(spanStarts, time + 1e-3) - 1, 0)];
const noteName = (row) => notes.names[notes.name[row]];
const rowsOf = (occurrence) => data.rows.slice(occurrence.first, occurrence.stop);

function placeOf(time) {
  const bar = barAt(time);
  const beat = 1 + (time - bars.start[bar] + bars.missing[bar]) / bars.beat[bar];
  return `bar ${bars.number[bar]}, beat ${Number(beat.toFixed(2))}`;
}

// The name of the one part that holds some rows, if the piece has several parts.
function partOf(rows) {
  const parts = new Set(rows.map((row) => notes.part[row]));
  return parts.size === 1 && Object.keys(data.parts).length > 1 ? data.parts[[...parts][0]] : "";
}

// The latest end of any note up to each row: it rises, so it can be searched.
let latestEnd = -Infinity;
const endsSoFar = notes.onset.map(
  (onset, row) => (latestEnd = Math.max(latestEnd, onset + notes.duration[row])),
);

// The first row and the stop of a range that holds every note sounding between two times.
const rowsBetween = (start, end) => [
  countUpTo(endsSoFar, start - 1e-3),
  countUpTo(notes.onset, end),
];

// A canvas context that draws sharply in CSS pixels.
function contextOf(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
