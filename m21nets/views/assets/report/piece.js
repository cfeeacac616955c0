// Looking things up in the piece. Times are in quarter notes, and a row is an index into `notes`.
"use strict";

const { notes, bars } = data;
const NOTE_COUNT = notes.onset.length;
const SLACK = 1e-3; // times that are nearer than this are the same

// How many of some items, whose values rise, have a value of at most `limit`.
function countUpTo(items, limit, valueOf = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (valueOf(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

const range = (first, stop) => Array.from({ length: stop - first }, (_, at) => first + at);
const extent = (values) => [
  values.reduce((a, b) => Math.min(a, b)),
  values.reduce((a, b) => Math.max(a, b)),
];

// The function whose graph joins some points with straight lines, and carries on past its ends.
const lineThrough = (xs, ys) => (x) => {
  const at = clamp(countUpTo(xs, x) - 1, 0, xs.length - 2);
  return ys[at] + ((x - xs[at]) * (ys[at + 1] - ys[at])) / (xs[at + 1] - xs[at]);
};
const secondsAt = lineThrough(data.clock.times, data.clock.seconds);
const timeAt = lineThrough(data.clock.seconds, data.clock.times);

const barAt = (time) => Math.max(countUpTo(bars.start, time + SLACK) - 1, 0);
// The last of some stretches, in order of time, that has begun by a time.
const stretchAt = (stretches, time) =>
  stretches[countUpTo(stretches, time + SLACK, ({ start }) => start) - 1];
const keySpanAt = (time) => stretchAt(data.spans, time) ?? data.spans[0];
const keyAt = (time) => keySpanAt(time).name;
const noteName = (row) => notes.names[notes.name[row]];
const endOf = (row) => notes.onset[row] + notes.duration[row];

// Python, which wrote the seconds on the maps, rounds 0.25 down where `toFixed` rounds it up.
function secondsText(time) {
  const seconds = Math.round(1000 * secondsAt(time)) / 1000;
  return `${(seconds % 1 === 0.25 ? seconds - 0.05 : seconds).toFixed(1)} s`;
}

// Places are in bars and beats, or in seconds where the metre is unknown.
const barOf = (time) => (bars.metred ? `bar ${bars.number[barAt(time)]}` : secondsText(time));

function placeOf(time) {
  if (!bars.metred) return barOf(time);
  const bar = barAt(time);
  const beat = 1 + (time - bars.start[bar] + bars.missing[bar]) / bars.beat[bar];
  return `${barOf(time)}, beat ${Number(beat.toFixed(2))}`;
}

// The name of the one part that holds some rows, if the piece has several parts.
function partOf(rows) {
  const parts = new Set(rows.map((row) => notes.part[row]));
  return parts.size === 1 && Object.keys(data.parts).length > 1 ? data.parts[[...parts][0]] : "";
}

// The latest end of any note up to each row: it rises, so it can be searched.
let latestEnd = -Infinity;
const endsSoFar = notes.onset.map((_, row) => (latestEnd = Math.max(latestEnd, endOf(row))));

// The rows that sound between two times, and the grace notes there.
const rowsBetween = (start, end) =>
  range(countUpTo(endsSoFar, start - SLACK), countUpTo(notes.onset, end - SLACK)).filter(
    (row) => endOf(row) > start + SLACK || notes.onset[row] > start - SLACK,
  );

// An occurrence is a slice of `data.rows`; without one, it is all that sounds in its time.
const rowsOf = ({ first, stop, start, end }) =>
  first === undefined ? rowsBetween(start, end) : data.rows.slice(first, stop);
