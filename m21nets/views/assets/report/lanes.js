// The lanes of the timeline. Each draws itself from y = 0 to its height, and may also:
//   mark(context, right): write in the left margin
//   at(time, y): say what lies under the pointer, as { text, choose }
// `view` has the times `start` and `end`, pixels per quarter note as `scale`, and `x(time)`.
"use strict";

function write(context, text, x, y, color, align = "left") {
  Object.assign(context, { fillStyle: color, textAlign: align });
  context.fillText(text, x, y);
}

// Without a `color`, the last one stays.
function fillTime(context, view, start, end, y, height, color) {
  const width = (end - start) * view.scale;
  if (color) context.fillStyle = color;
  context.fillRect(view.x(start), y, Math.max(width - (width > 4), 1), height);
}

// The bars to number: as many as leave room, at round numbers.
function numberedBars(view) {
  const width = (view.scale * (data.end - data.start)) / bars.start.length;
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((s) => s * width > 32) ?? 1e3;
  const found = [];
  for (let bar = barAt(view.start); bars.start[bar] < view.end; bar++) {
    const round = bars.number[bar] % step === 0 || bars.number[bar] === 1;
    const room = !found.length || (bars.start[bar] - bars.start[found.at(-1)]) * view.scale > 24;
    const fits = view.x(view.end) - view.x(bars.start[bar]) > 24;
    if (round && room && fits && !bars.missing[bar]) found.push(bar);
  }
  return found;
}

function drawBarlines(context, view, height) {
  context.fillStyle = RULE;
  for (const bar of view.bars) context.fillRect(Math.round(view.x(bars.start[bar])), 0, 1, height);
}

// Call `draw` for the notes in view, colour by colour, with the lit ones on top.
function eachNote(context, view, draw) {
  const [first, stop] = rowsBetween(view.start, view.end);
  const byColor = new Map([null, ...(choice.colors ?? [])].map((color) => [color, []]));
  for (let row = first; row < stop; row++) {
    const color = choice.colorOf(row);
    if (!byColor.has(color)) byColor.set(color, []);
    byColor.get(color).push(row);
  }
  for (const [color, rows] of byColor) {
    context.fillStyle = color ?? (choice.thing ? FAINT : tint(NEUTRAL, 0.3));
    rows.forEach(draw);
  }
}

const ruler = {
  height: 16,
  mark: (context, right) => write(context, "Bar", right, 8, MUTED, "right"),
  draw(context, view) {
    drawBarlines(context, view, this.height);
    for (const bar of view.bars)
      write(context, bars.number[bar], view.x(bars.start[bar]) + 4, 8, MUTED);
  },
  at: (time) => ({
    text: "click to play from here",
    choose: () => playFrom(bars.start[barAt(time)]),
  }),
};

const keyLane = {
  height: 26,
  mark: (context, right) => write(context, "Key", right, 13, MUTED, "right"),
  draw(context, view) {
    context.font = `600 12px ${view.font}`;
    for (const { start, end, name, short, color, ink } of data.spans) {
      if (end < view.start || start > view.end) continue;
      fillTime(context, view, start, end, 0, this.height, color);
      const [left, right] = [view.x(Math.max(start, view.start)), view.x(Math.min(end, view.end))];
      const text = [name, short].find((t) => context.measureText(t).width + 5 < right - left);
      if (text) write(context, text, (left + right) / 2, 14, ink, "center");
    }
  },
};

// A row for each motif; or, once something is chosen, for it and its parents.
const motifLane = {
  get title() {
    return choice.parents.length
      ? "What is chosen, and its parents"
      : choice.thing
        ? "What is chosen"
        : "Motifs";
  },
  height: 13 * Math.max(motifs.length, 3),
  get rows() {
    const { thing, parents } = choice;
    if (!thing)
      return motifs.map((motif) => ({ thing: motif, name: motif.name, color: motif.color }));
    return [
      { thing, name: thing.rank ? thing.name : "This", color: thing.color },
      ...parents.map((parent) => ({
        thing: parent,
        name: parent.port,
        color: choice.colors[IN_PARENT],
      })),
    ];
  },
  get step() {
    return Math.min(this.height / this.rows.length, 26);
  },
  mark(context, right) {
    this.rows.forEach(({ name }, at) =>
      write(context, name, right, (at + 0.5) * this.step, MUTED, "right"),
    );
  },
  draw(context, view) {
    const { rows, step } = this;
    drawBarlines(context, view, this.height);
    rows.forEach(({ thing, color }, at) => {
      const [y, height] = [at * step + 2, step - 4];
      context.fillStyle = color;
      for (const { start, end } of thing.occurrences) {
        if (end < view.start || start > view.end) continue;
        // A gap before each keeps those that overlap apart.
        if ((end - start) * view.scale > 12) context.clearRect(view.x(start) - 1.5, y, 2, height);
        fillTime(context, view, start, end, y, height);
      }
    });
  },
  at(time, y) {
    const { thing } = this.rows[Math.floor(y / this.step)] ?? {};
    const occurrence = thing?.occurrences.findLast(({ start, end }) => start <= time && time < end);
    if (!occurrence) return null;
    const choose = () => choice.choose(thing.port ? thingAt(thing.node) : thing, occurrence);
    return { text: [thing.name, occurrence.kind].filter(Boolean).join(", "), choose };
  },
};

const roll = (() => {
  const [low, high] = extent(notes.pitch);
  const step = clamp(Math.floor(300 / (high - low + 3)), 4, 9);
  const top = (pitch) => (high + 1 - pitch) * step;
  const octaves = Array.from({ length: 11 }, (_, n) => 12 * n).filter(
    (c) => c >= low - 1 && c <= high + 1,
  );
  return {
    title: "Notes",
    height: top(low - 2),
    middleOf: (pitch) => top(pitch) + step / 2,
    mark(context, right) {
      for (const c of octaves)
        write(context, `C${c / 12 - 1}`, right, this.middleOf(c), MUTED, "right");
    },
    draw(context, view) {
      const { visited, thing } = choice;
      if (visited)
        fillTime(
          context,
          view,
          visited.start,
          visited.end,
          0,
          this.height,
          tint(thing.color, 0.92),
        );
      for (const c of octaves)
        fillTime(context, view, view.start, view.end, top(c) + step - 1, 1, RULE);
      drawBarlines(context, view, this.height);
      eachNote(context, view, (row) => {
        const [start, y] = [notes.onset[row], top(notes.pitch[row])];
        const length = Math.max(
          notes.duration[row],
          (choice.light[row] === CHOSEN ? 2 : 1) / view.scale,
        );
        fillTime(context, view, start, start + length, y, step - (step > 5));
      });
    },
    at(time, y, view) {
      const [first, stop] = rowsBetween(time - 3 / view.scale, time + 3 / view.scale);
      let [best, nearest] = [null, 8];
      for (let row = first; row < stop; row++) {
        const outside = Math.max(
          notes.onset[row] - time,
          time - notes.onset[row] - notes.duration[row],
          0,
        );
        const distance = Math.hypot(outside * view.scale, this.middleOf(notes.pitch[row]) - y);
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

const compositeLane = (() => {
  const { names, rows, full } = data.composites;
  const [step, columns, color] = [11, rows[0].length, channels(DENSE)];
  const image = el("canvas", { width: columns, height: 12 });
  const pixels = new ImageData(columns, 12);
  rows.flat().forEach((share, at) => pixels.data.set([...color, (255 * share) / full], 4 * at));
  image.getContext("2d").putImageData(pixels, 0, 0);
  const columnAt = (time) => (columns * (time - data.start)) / (data.end - data.start);
  return {
    title: "Temporal composite: what still rings",
    height: 12 * step,
    mark(context, right) {
      names.forEach((name, row) => write(context, name, right, (row + 0.5) * step, MUTED, "right"));
    },
    draw(context, view) {
      const [first, last] = [columnAt(view.start), columnAt(view.end)];
      const width = view.x(view.end) - view.x(view.start);
      context.imageSmoothingEnabled = false;
      context.drawImage(
        image,
        first,
        0,
        last - first,
        12,
        view.x(view.start),
        0,
        width,
        this.height,
      );
    },
    at(time, y) {
      const [row, column] = [
        Math.floor(y / step),
        clamp(Math.floor(columnAt(time)), 0, columns - 1),
      ];
      return { text: `${names[row]} is ${rows[row][column]}% of what rings` };
    },
  };
})();

// A dot for each note, and a line through their mean.
const surpriseLane = (() => {
  const height = 72;
  const [least, most] = extent(notes.surprise);
  const [low, high] = [Math.floor(least), Math.floor(most) + 1];
  const top = (bits) => 4 + ((height - 8) * (high - bits)) / (high - low);
  const sums = [0];
  for (const bits of notes.surprise) sums.push(sums.at(-1) + bits);
  return {
    title: "Surprise of each note, in bits",
    height,
    mark(context, right) {
      for (const bits of [low, high]) write(context, bits, right, top(bits), MUTED, "right");
    },
    draw(context, view) {
      const room = (view.scale * (data.end - data.start)) / NOTE_COUNT; // pixels to a note
      const size = clamp(2 * Math.sqrt(room), 1, 4);
      drawBarlines(context, view, height);
      eachNote(context, view, (row) => {
        context.fillRect(view.x(notes.onset[row]), top(notes.surprise[row]) - size / 2, size, size);
      });
      const reach = Math.max(2, 8 / view.scale);
      context.beginPath();
      for (let time = view.start; time <= view.end; time += 4 / view.scale) {
        const [first, stop] = [
          countUpTo(notes.onset, time - reach),
          countUpTo(notes.onset, time + reach),
        ];
        if (first < stop)
          context.lineTo(view.x(time), top((sums[stop] - sums[first]) / (stop - first)));
      }
      Object.assign(context, { strokeStyle: INK, lineWidth: 1.2, lineJoin: "round" });
      context.stroke();
    },
  };
})();

const LANES = [ruler, keyLane, motifLane, roll, compositeLane, surpriseLane];
