// The engraved score, where there is one. The heads of row 7 have the ids n7, n7-1 and so on, and
// a numeral, cadence or segment has the `id` of its occurrence.
"use strict";

class ScoreView {
  constructor(pages) {
    this.box = $("score");
    this.pages = pages.map(parseSvg);
    for (const page of this.pages) {
      const { width, height } = page.viewBox.baseVal;
      this.box.append(el("div", { style: { "aspect-ratio": `${width} / ${height}` } }, page));
    }
    this.box.hidden = false;
    this.heads = groupBy(this.all("g.note"), ({ id }) => parseInt(id.slice(1)));
    this.motifNames = motifs.map(({ rank }) => this.all(`.M${rank}`));
    this.marks = [];
    for (const words of this.all(".harm, .reh, .mNum")) ScoreView.paint(words, INK);
    this.makeChoosable();
    this.showChoice();
    choice.addEventListener("choice", () => this.showChoice());
    choice.addEventListener("seek", () => this.box.scrollIntoView({ block: "nearest" }));
    offerAsSvg($("score-section"), "score", () => stacked(this.pages));
  }

  all(selector) {
    return [...this.box.querySelectorAll(selector)];
  }

  static paint(element, color) {
    if (element.getAttribute("color") === color) return;
    for (const name of ["color", "fill"]) element.setAttribute(name, color);
  }

  makeChoosable() {
    this.labels = new Map();
    for (const series of [chords, cadences, segmentLevels[0]]) {
      for (const occurrence of series.occurrences) {
        const label = $(occurrence.id);
        if (!label) continue;
        this.labels.set(occurrence, label);
        label.classList.add("choosable");
        label.onclick = () => choice.choose(series, occurrence);
      }
    }
    this.box.onclick = ({ target }) => {
      const head = target.closest("g.note");
      if (head) choice.chooseNote(parseInt(head.id.slice(1)));
    };
  }

  showChoice() {
    const { thing, visited } = choice;
    // Against grey, the occurrences of a pattern can be seen at a glance.
    const background = thing && !thing.isSeries ? tint(MUTED, 0.25) : INK;
    for (const page of this.pages) ScoreView.paint(page.querySelector("svg"), background);
    for (const [row, heads] of this.heads) {
      for (const head of heads) {
        ScoreView.paint(head, choice.colorOf(row) ?? background);
        head.classList.toggle("chosen", choice.light[row] === CHOSEN);
      }
    }
    for (const motif of motifs) {
      const color = thing && thing !== motif ? FAINT : motif.color;
      for (const name of this.motifNames[motif.rank - 1]) ScoreView.paint(name, color);
    }
    for (const mark of this.marks) mark.remove();
    this.marks = visited ? this.mark(visited, thing.color) : [];
    if (this.marks.length) this.reveal(this.marks[0]);
  }

  // Frames an occurrence on each system that it reaches. A note held over from before is left out.
  mark(occurrence, color) {
    const PADDING = 130; // a staff is 720 high
    const begins = (row) => notes.onset[row] > occurrence.start - SLACK;
    const headsOf = (row) =>
      (this.heads.get(row) ?? []).slice(0, endOf(row) > occurrence.end + SLACK ? 1 : undefined);
    const heads = rowsOf(occurrence).filter(begins).flatMap(headsOf);
    const shapes = heads.map((head) => head.querySelector(".notehead") ?? head);
    if (this.labels.has(occurrence)) shapes.unshift(this.labels.get(occurrence));
    const bySystem = groupBy(shapes, (shape) => shape.closest(".system"));
    const frames = [...bySystem].map(([system, inside]) => {
      const boxes = inside.map((shape) => shape.getBBox());
      const [left, right] = extent(boxes.flatMap(({ x, width }) => [x, x + width]));
      const [top, bottom] = extent(boxes.flatMap(({ y, height }) => [y, y + height]));
      const frame = svg("rect", {
        class: "visited",
        x: left - PADDING,
        y: top - PADDING,
        width: right - left + 2 * PADDING,
        height: bottom - top + 2 * PADDING,
        rx: PADDING,
        fill: tint(color, 0.86),
        stroke: color,
        color,
        "stroke-width": 25,
      });
      return [system, frame];
    });
    // Only now, since each change would have the page laid out again for the next measurement.
    for (const [system, frame] of frames) system.prepend(frame);
    return frames.map(([, frame]) => frame);
  }

  // Scrolls the score, but never the page: to the whole system if that fits, or else to the mark.
  reveal(mark) {
    const EDGE = 16; // pixels
    const [frame, system, target] = [this.box, mark.parentNode, mark].map((each) =>
      each.getBoundingClientRect(),
    );
    const shift = (shape, low, high, room) => {
      if (shape[low] >= frame[low] && shape[high] <= frame[low] + room) return 0;
      return shape[low] - frame[low] - Math.max((room - shape[high] + shape[low]) / 2, EDGE);
    };
    const { clientWidth, clientHeight } = this.box;
    const upright = system.height < clientHeight - 2 * EDGE ? system : target;
    this.box.scrollBy(
      shift(target, "left", "right", clientWidth),
      shift(upright, "top", "bottom", clientHeight),
    );
  }
}

// A long score comes compressed.
async function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

{
  const { pages, packed, lacking } = data.score;
  $("score-section").hidden = !pages && !packed && !lacking;
  if (!data.spelled)
    $("score-note").append(" Spellings are guessed, and a player’s rhythms rounded.");
  if (!bars.metred)
    $("score-note").append(" The metre is unknown, so the barlines only mark time.");
  if (lacking) $("score-note").textContent = `${lacking}.`;
  if (pages) new ScoreView(pages);
  if (packed) unpacked(packed).then((all) => new ScoreView(all));
}
