// What is chosen. Every view listens for "choice", and reads its colours from here.
"use strict";

// Occurrences may overlap thousands deep, so each slice of the rows is visited only once.
function paint(marks, occurrences, mark) {
  let done = 0;
  for (const occurrence of occurrences.toSorted((a, b) => a.first - b.first || 0)) {
    const { first, stop } = occurrence;
    if (first === undefined) for (const row of rowsOf(occurrence)) marks[row] = mark;
    else for (done = Math.max(done, first); done < stop; done++) marks[data.rows[done]] = mark;
  }
}

// The rank of the best motif that each note belongs to, or 0.
const motifOfNote = new Uint8Array(NOTE_COUNT);
for (const motif of motifs.toReversed()) paint(motifOfNote, motif.occurrences, motif.rank);

const [UNLIT, IN_PARENT, CHOSEN] = [0, 1, 2];
const choice = Object.assign(new EventTarget(), {
  thing: null,
  visited: null, // the one of its occurrences that is marked and played
  parents: [], // those that are lit with it
  trail: [], // what was chosen before, as { thing, visited }
  light: new Uint8Array(NOTE_COUNT),

  choose(thing, occurrence = thing?.occurrences[thing.statement ?? 0]) {
    if (!thing) this.trail = [];
    else if (this.thing && thing !== this.thing) {
      this.trail.push({ thing: this.thing, visited: this.visited });
    }
    this.become(thing, occurrence ?? null);
  },

  goBack() {
    const { thing, visited } = this.trail.pop();
    this.become(thing, visited);
  },

  // Chooses an occurrence, and scrolls the page to it: "seek" fires after "choice".
  seek(thing, occurrence) {
    this.choose(thing, occurrence);
    this.dispatchEvent(new Event("seek"));
  },

  // Pointing at a note chooses what it belongs to: what is lit, or a motif, or else its chord.
  chooseNote(row) {
    const isLit = this.light[row] === CHOSEN && !this.thing.isSeries;
    const thing = isLit ? this.thing : motifs[motifOfNote[row] - 1];
    const holds = (occurrence) =>
      occurrence.end >= notes.onset[row] &&
      occurrence.start <= endOf(row) &&
      rowsOf(occurrence).includes(row);
    if (thing) this.choose(thing, thing.occurrences.find(holds));
    else this.choose(chords, stretchAt(chords.occurrences, notes.onset[row]));
  },

  become(thing, visited) {
    Object.assign(this, { thing, visited, parents: thing && !thing.rank ? parentsOf(thing) : [] });
    this.light.fill(UNLIT);
    // A single symbol sounds everywhere, and would drown a long pattern among the notes.
    const levelOf = ({ nodes }) => data.maps.transition.nodes[nodes.transition].level;
    for (const { thing: parent } of this.parents) {
      if (levelOf(parent) || levelOf(thing) === 1) paint(this.light, parent.occurrences, IN_PARENT);
    }
    if (thing) paint(this.light, thing.isSeries ? [visited] : thing.occurrences, CHOSEN);
    this.colors = thing && [null, tint(thing.color, 0.55), thing.color];
    this.dispatchEvent(new Event("choice"));
  },

  // The colour of a note, or null if it is in the background.
  colorOf(row) {
    if (this.thing) return this.colors[this.light[row]];
    return motifs[motifOfNote[row] - 1]?.color ?? null;
  },
});

// A button that chooses a thing, or one occurrence of it, and is pressed while that is chosen.
function chooser({ thing, occurrence, className = "" }, ...children) {
  const style = { "--color": thing.color };
  const button = el("button", { className, style, ariaPressed: "false" }, ...children);
  const isChosen = () => choice.thing === thing && (!occurrence || choice.visited === occurrence);
  button.onclick = () => (isChosen() ? choice.choose(null) : choice.choose(thing, occurrence));
  choice.addEventListener("choice", () => (button.ariaPressed = String(isChosen())));
  return button;
}
