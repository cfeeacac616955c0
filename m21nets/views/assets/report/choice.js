// What is chosen. Every view listens for "choice" and "visit", and reads its colours from here.
// A choosable thing has a name, a label, a colour and occurrences; if it is on the map, a node too.
"use strict";

const motifs = data.motifs.map((motif, index) => {
  const node = data.map?.nodes.findIndex((n) => n.role === "motif" && n.motif === index + 1) ?? -1;
  return { ...motif, name: `M${index + 1}`, rank: index + 1, node };
});
const sections = data.sections.map((section) => ({ ...section, name: "Passage", color: ACCENT }));

function patternOf(node) {
  const { row, count, level, label, pattern, motif } = data.map.nodes[node];
  const { suffixes, first, stop, start, end } = data.map.symbols;
  const occurrences = suffixes
    .slice(row, row + count)
    .map((at) => ({
      first: first[at],
      stop: stop[at + level],
      start: start[at],
      end: end[at + level],
    }))
    .sort((a, b) => a.start - b.start);
  const color = motifs[motif - 1]?.color ?? ACCENT;
  return { name: label, label: pattern === label ? "" : pattern, color, occurrences, node };
}

const thingAt = (node) => motifs.find((motif) => motif.node === node) ?? patternOf(node);

function parentsOf({ node }) {
  const edges = data.map?.edges.filter((edge) => edge.target === node) ?? [];
  edges.sort((a, b) => a.port.localeCompare(b.port));
  return edges.map((edge) => ({ ...thingAt(edge.source), port: edge.port }));
}

// Occurrences may overlap thousands deep, so each note is visited only once.
function paint(marks, occurrences, mark) {
  let done = 0;
  for (const { first, stop } of [...occurrences].sort((a, b) => a.first - b.first)) {
    for (done = Math.max(done, first); done < stop; done++) marks[data.rows[done]] = mark;
  }
}

// The rank of the best motif that each note belongs to, or 0.
const motifOfNote = new Uint8Array(NOTE_COUNT);
for (const motif of [...motifs].reverse()) paint(motifOfNote, motif.occurrences, motif.rank);

const [UNLIT, IN_PARENT, CHOSEN] = [0, 1, 2];
const choice = Object.assign(new EventTarget(), {
  thing: null,
  parents: [],
  visited: null, // the occurrence that was last played or shown
  light: new Uint8Array(NOTE_COUNT),

  choose(thing, occurrence = thing?.occurrences[thing.statement ?? 0]) {
    this.thing = thing;
    this.parents = thing ? parentsOf(thing) : [];
    this.light.fill(UNLIT);
    // A single symbol sounds everywhere, and would drown a long pattern among the notes.
    const levelOf = ({ node }) => data.map.nodes[node].level;
    for (const parent of this.parents) {
      if (levelOf(parent) || levelOf(thing) === 1) paint(this.light, parent.occurrences, IN_PARENT);
    }
    if (thing) paint(this.light, thing.occurrences, CHOSEN);
    this.colors = thing && [null, tint(thing.color, 0.55), thing.color];
    this.dispatchEvent(new Event("choice"));
    this.visit(occurrence ?? null);
  },

  toggle(thing) {
    this.choose(thing === this.thing ? null : thing);
  },

  // Pointing at a note chooses what it belongs to.
  chooseNote(row) {
    const thing = this.light[row] === CHOSEN ? this.thing : motifs[motifOfNote[row] - 1];
    const holds = (occurrence) =>
      occurrence.end >= notes.onset[row] &&
      occurrence.start <= notes.onset[row] + 1e-3 &&
      rowsOf(occurrence).includes(row);
    this.choose(thing ?? null, thing?.occurrences.find(holds));
  },

  visit(occurrence) {
    this.visited = occurrence;
    this.dispatchEvent(new Event("visit"));
  },

  // The colour of a note, or null if it is in the background.
  colorOf(row) {
    return this.thing
      ? this.colors[this.light[row]]
      : (motifs[motifOfNote[row] - 1]?.color ?? null);
  },
});
