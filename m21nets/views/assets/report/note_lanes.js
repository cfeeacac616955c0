// The lanes that show the notes: the piano roll, temporal composites and surprise.
"use strict";

// The notes in view as rectangles, colour by colour, with the lit ones on top.
function drawNotes(view, boxOfNote) {
  const byColor = new Map([null, ...(choice.colors ?? [])].map((color) => [color, []]));
  for (const row of rowsBetween(view.start, view.end)) {
    const color = choice.colorOf(row);
    if (!byColor.has(color)) byColor.set(color, []);
    byColor.get(color).push(boxOfNote(row));
  }
  const background = choice.thing ? FAINT : tint(NEUTRAL, 0.3);
  return [...byColor].map(([color, boxes]) => rectangles(boxes, color ?? background));
}

const roll = (() => {
  const [low, high] = extent(notes.pitch);
  const step = clamp(Math.floor(300 / (high - low + 3)), 4, 9);
  const top = (pitch) => (high + 1 - pitch) * step;
  const middleOf = (pitch) => top(pitch) + step / 2;
  const height = top(low - 2);
  const everyC = range(Math.ceil((low - 1) / 12), Math.floor((high + 1) / 12) + 1).map(
    (n) => 12 * n,
  );
  return {
    name: "roll",
    title: "Notes",
    height,
    middleOf,
    marks: () => everyC.map((pitch) => [`C${pitch / 12 - 1}`, middleOf(pitch)]),
    draw(view) {
      const { visited, thing } = choice;
      const lines = everyC.map((pitch) => boxOf(view, view, top(pitch) + step - 1, 1));
      const boxOfNote = (row) => {
        const [start, leastWidth] = [notes.onset[row], choice.light[row] === CHOSEN ? 2 : 1];
        const end = Math.max(endOf(row), start + leastWidth / view.scale);
        return boxOf(view, { start, end }, top(notes.pitch[row]), step - (step > 5));
      };
      const isMarked = visited && view.holds(visited);
      return [
        isMarked ? rectangles([boxOf(view, visited, 0, height)], tint(thing.color, 0.88)) : null,
        rectangles(lines, RULE),
        tickLines(view, height),
        ...drawNotes(view, boxOfNote),
      ];
    },
    at(time, y, view) {
      const REACH = 8; // pixels
      let [best, nearest] = [null, REACH];
      for (const row of rowsBetween(time - REACH / view.scale, time + REACH / view.scale)) {
        const outside = Math.max(notes.onset[row] - time, time - endOf(row), 0);
        const distance = Math.hypot(outside * view.scale, middleOf(notes.pitch[row]) - y);
        if (distance < nearest) [best, nearest] = [row, distance];
      }
      if (best === null) return null;
      const facts = [noteName(best), partOf([best]), motifs[motifOfNote[best] - 1]?.name];
      const text = [...facts, `${notes.surprise[best]} bits of surprise`]
        .filter(Boolean)
        .join(", ");
      return { text, time: notes.onset[best], choose: () => choice.chooseNote(best) };
    },
  };
})();

// Each of a few depths of colour is one path, with a rectangle for each run of that depth.
const compositeLane = (() => {
  const { names, rows, full } = data.composites;
  const [STEP, DEPTHS] = [11, 12];
  const columns = rows[0].length;
  const columnAt = (time) =>
    clamp(Math.floor((columns * (time - data.start)) / (data.end - data.start)), 0, columns - 1);
  return {
    name: "composites",
    title: "Temporal composite: what still rings",
    height: 12 * STEP,
    marks: () => names.map((name, row) => [name, (row + 0.5) * STEP]),
    draw(view) {
      const runs = range(0, DEPTHS + 1).map(() => []);
      rows.forEach((shares, row) => {
        let [run, depthOfRun] = [null, null];
        for (let x = MARGIN; x < view.width; x++) {
          const share = shares[columnAt(view.start + (x + 0.5 - MARGIN) / view.scale)];
          const depth = Math.round(DEPTHS * Math.min(share / full, 1));
          if (depth !== depthOfRun) runs[depth].push((run = [x, row * STEP, 0, STEP]));
          depthOfRun = depth;
          run[2]++;
        }
      });
      return range(1, DEPTHS + 1).map((at) => rectangles(runs[at], tint(DENSE, 1 - at / DEPTHS)));
    },
    at(time, y) {
      const row = Math.floor(y / STEP);
      return { text: `${names[row]} is ${rows[row][columnAt(time)]}% of what rings` };
    },
  };
})();

// A dot for each note, and a line through their mean.
const surpriseLane = (() => {
  const [HEIGHT, LINE_STEP] = [72, 4];
  const [least, most] = extent(notes.surprise);
  const [low, high] = [Math.floor(least), Math.floor(most) + 1];
  const top = (bits) => 4 + ((HEIGHT - 8) * (high - bits)) / (high - low);
  const sums = [0];
  for (const bits of notes.surprise) sums.push(sums.at(-1) + bits);

  function meanLine(view) {
    const reach = Math.max(2, (2 * LINE_STEP) / view.scale); // quarter notes
    const points = [];
    for (let time = view.start; time <= view.end; time += LINE_STEP / view.scale) {
      const [first, stop] = [time - reach, time + reach].map((at) => countUpTo(notes.onset, at));
      const mean = (sums[stop] - sums[first]) / (stop - first);
      if (first < stop) points.push([view.x(time), top(mean)].map(tenths));
    }
    const style = { fill: "none", stroke: INK, "stroke-width": 1.2, "stroke-linejoin": "round" };
    return svg("polyline", { points: points.join(" "), ...style });
  }

  return {
    name: "surprise",
    title: "Surprise of each note, in bits",
    height: HEIGHT,
    marks: () => [low, high].map((bits) => [bits, top(bits)]),
    draw(view) {
      const room = (view.scale * (data.end - data.start)) / NOTE_COUNT; // pixels to a note
      const size = clamp(2 * Math.sqrt(room), 1, 4);
      const dot = (row) => [
        view.x(notes.onset[row]),
        top(notes.surprise[row]) - size / 2,
        size,
        size,
      ];
      return [tickLines(view, HEIGHT), ...drawNotes(view, dot), meanLine(view)];
    },
  };
})();
