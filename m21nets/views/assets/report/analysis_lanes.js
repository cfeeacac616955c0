// The lanes that show the analysis: bars, form, keys, chords, cadences and motifs.
"use strict";

const ruler = {
  name: "ruler",
  height: 16,
  marks: () => [[bars.metred ? "Bar" : "Second", 8]],
  draw: (view) => [
    tickLines(view, ruler.height),
    ...view.ticks.map(({ time, text }) => write(text, view.x(time) + 4, 8)),
  ],
  at: (time) => ({
    text: "click to play from here",
    choose: () => sound.playFrom(bars.metred ? bars.start[barAt(time)] : time),
  }),
};

// Segments have the colours that they have on the structure map.
const segmentColors = (data.maps.structure?.nodes ?? [])
  .filter(({ segmentColor }) => segmentColor)
  .flatMap((node) => node.occurrences.map(({ start }) => ({ start, color: node.segmentColor })))
  .sort((a, b) => a.start - b.start);

// A lane for each level of segments, paler further in.
const formLanes = segmentLevels.map((level, depth) => {
  const height = depth ? 20 : 30;
  const colorOf = ({ start, end }) =>
    tint(stretchAt(segmentColors, (start + end) / 2)?.color ?? NEUTRAL, depth ? 0.72 : 0.45);
  return {
    name: `segments-${depth + 1}`,
    height,
    marks: () => (depth ? [] : [["Form", height / 2]]),
    draw: (view) =>
      level.occurrences.filter(view.holds).flatMap((segment) => {
        const { name, role, letter } = segment;
        const [fill, ink] = segment === choice.visited ? [ACCENT, "#fff"] : [colorOf(segment), INK];
        return namedBox(boxOf(view, segment, 0, height), [name, role ?? letter, letter], fill, ink);
      }),
    at: (time) => foundAmong(level, level.occurrences, time),
  };
});

const keyLane = {
  name: "keys",
  height: 24,
  marks: () => [["Key", 12]],
  draw: (view) =>
    data.spans.filter(view.holds).flatMap((span) => {
      const box = boxOf(view, span, 0, keyLane.height);
      return namedBox(box, [span.name, span.short], span.color, span.ink);
    }),
};

// Numerals that would collide take the next row down. Where the rows cannot hold them all, only
// long chords are named, and the lane says so.
const chordLane = {
  name: "chords",
  ROWS: 3,
  ROW: 13,
  height: 43,
  marks: () => [["Chord", 9]],
  draw(view) {
    const shown = chords.occurrences.filter(view.holds);
    const { thing, visited } = choice;
    const lit = new Set(thing?.isSeries ? [visited] : thing?.occurrences);
    const boxes = (some) => some.map((chord) => boxOf(view, chord, 0, this.height));
    return [
      rectangles(boxes(shown), tint(RULE, 0.4)),
      rectangles(boxes(shown.filter((chord) => lit.has(chord))), tint(ACCENT, 0.7)),
      ...(this.allNames(view, shown) ?? this.longNames(view, shown)),
    ];
  },
  nameAt(chord, x, row) {
    return write(chord.name, x, 2 + (row + 0.5) * this.ROW, { fill: INK, anchor: "middle" });
  },
  // Null if some numeral would have to stand far from its chord.
  allNames(view, shown, rows = this.ROWS) {
    const [GAP, FURTHEST] = [3, 24]; // pixels
    const free = Array(rows).fill(MARGIN); // where each row has room from
    const names = [];
    for (const chord of shown) {
      const [[x, , width], needed] = [boxOf(view, chord, 0, 0), widthOf(chord.name, 11)];
      const wanted = clamp(x + (width - needed) / 2, MARGIN, view.width - needed);
      const row = free.findIndex((from) => from <= Math.max(wanted, Math.min(...free)));
      const left = Math.min(Math.max(wanted, free[row]), view.width - needed);
      if (left - wanted > FURTHEST) return null;
      free[row] = left + needed + GAP;
      names.push(this.nameAt(chord, left + needed / 2, row));
    }
    return names;
  },
  // How many views of some width the piece needs for all its numerals: 1 if that will just do,
  // and otherwise enough to read them at ease.
  readableZoom(width, most) {
    const fits = (zoom, rows) => {
      const view = viewOf(data.start, data.end, MARGIN + (width - MARGIN) * zoom);
      return this.allNames(view, chords.occurrences, rows);
    };
    if (fits(1, this.ROWS)) return 1;
    let zoom = 2;
    while (zoom < most && !fits(zoom, this.ROWS - 1)) zoom = Math.ceil(1.2 * zoom);
    return Math.min(zoom, most);
  },
  longNames(view, shown) {
    const LONG = 18; // pixels
    const names = shown.flatMap((chord) => {
      const [x, , width] = boxOf(view, chord, 0, 0);
      const fits = width > Math.max(widthOf(chord.name, 11), LONG);
      return fits ? [this.nameAt(chord, x + width / 2, 0)] : [];
    });
    const advice = `${counted(shown.length, "chord")}: too many to name at this scale`;
    return [...names, write(advice, MARGIN + 4, this.height - 10)];
  },
  at: (time) => foundIn(chords, stretchAt(chords.occurrences, time)),
};

// A wedge under each goal chord, with the kind of cadence if there is room.
const cadenceLane = {
  name: "cadences",
  height: 22,
  marks: () => [["Cadence", 13]],
  draw(view) {
    let free = MARGIN;
    const shown = cadences.occurrences.filter(({ time }) => view.start <= time && time <= view.end);
    return shown.flatMap((cadence) => {
      const [x, half] = [view.x(cadence.time), widthOf(cadence.name, 10) / 2];
      const fill = cadence === choice.visited ? ACCENT : INK;
      const wedge = svg("path", { d: `M${tenths(x)} 0l4 7h-8z`, fill });
      const middle = clamp(x, MARGIN + half, view.width - half);
      if (middle - half < free) return [wedge];
      free = middle + half + 2;
      return [
        wedge,
        write(cadence.name, middle, 14, { size: 10, fill, anchor: "middle", weight: 600 }),
      ];
    });
  },
  at(time, y, view) {
    const REACH = 16; // pixels
    const distance = (cadence) => Math.abs(cadence.time - time) * view.scale;
    const near = cadences.occurrences.filter((cadence) => distance(cadence) < REACH);
    return foundIn(cadences, near.sort((a, b) => distance(a) - distance(b))[0]);
  },
};

// Where what is chosen sounds; until something is, the first motif.
const chosenLane = {
  name: "chosen",
  height: 14,
  get thing() {
    return choice.thing ?? motifs[0];
  },
  get occurrences() {
    return this.thing?.isSeries ? [choice.visited] : (this.thing?.occurrences ?? []);
  },
  marks() {
    return this.thing ? [[this.thing.rank ? `M${this.thing.rank}` : "Chosen", 7]] : [];
  },
  draw(view) {
    return this.thing ? drawOccurrences(view, this.occurrences, 2, 10, this.thing.color) : [];
  },
  at(time) {
    return foundAmong(this.thing, this.occurrences, time);
  },
};

function drawOccurrences(view, occurrences, y, height, color) {
  const shown = occurrences.filter(view.holds);
  const boxes = shown.map((occurrence) => boxOf(view, occurrence, y, height));
  // A gap before each keeps those that overlap apart.
  const gaps = boxes.filter(([, , width]) => width > 12).map(([x]) => [x - 1, y, 1, height]);
  const visited = boxes.filter((_, at) => shown[at] === choice.visited);
  const outline = rectangles(visited, "none");
  outline.setAttribute("stroke", INK);
  return [rectangles(boxes, color), rectangles(gaps, "#fff"), outline];
}

// What the pointer finds at a time among some occurrences of a thing.
function foundAmong(thing, occurrences, time) {
  const occurrence = occurrences.findLast(({ start, end }) => start <= time && time < end);
  if (!occurrence || thing.isSeries) return foundIn(thing, occurrence);
  const text = [thing.name, occurrence.kind].filter(Boolean).join(", ");
  return { text, choose: () => choice.choose(thing, occurrence) };
}

// A row for each motif; or, once another pattern is chosen, for it and its parents.
const motifLane = {
  name: "motifs",
  height: 14 * Math.max(motifs.length, 3),
  get showsMotifs() {
    return !choice.thing || choice.thing.rank || choice.thing.isSeries;
  },
  get title() {
    if (this.showsMotifs) return "Motifs";
    return choice.parents.length ? "What is chosen, and its parents" : "What is chosen";
  },
  get rows() {
    const { thing, parents, colors } = choice;
    if (!this.showsMotifs) {
      const paler = parents.map(({ thing, port }) => ({
        thing,
        name: port,
        color: colors[IN_PARENT],
      }));
      return [{ thing, name: "This", color: thing.color }, ...paler];
    }
    return motifs.map((motif) => {
      const color = thing?.rank && thing !== motif ? tint(motif.color, 0.7) : motif.color;
      return { thing: motif, name: `M${motif.rank}`, color };
    });
  },
  get step() {
    return Math.min(this.height / this.rows.length, 26);
  },
  marks() {
    return this.rows.map(({ name }, at) => [name, (at + 0.5) * this.step]);
  },
  draw(view) {
    const { rows, step } = this;
    const drawn = rows.flatMap(({ thing, color }, at) =>
      drawOccurrences(view, thing.occurrences, at * step + 2, step - 4, color),
    );
    return [tickLines(view, this.height), ...drawn];
  },
  at(time, y) {
    const { thing } = this.rows[Math.floor(y / this.step)] ?? {};
    return thing && foundAmong(thing, thing.occurrences, time);
  },
};
