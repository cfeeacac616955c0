// The two views of lanes: the form, which always shows the whole piece, and the timeline, which
// scrolls and zooms and draws only what is in view.
"use strict";

const PAPER_WIDTH = 900; // pixels at which lanes are drawn to be scaled onto paper
const SAVED_WIDTH = 1200;
const wholePiece = (width) => viewOf(data.start, data.end, width);
const ifAny = (series, lane) => (series.occurrences.length ? [lane] : []);

{
  const lanes = [ruler, ...formLanes, keyLane, ...ifAny(cadences, cadenceLane), chosenLane];
  const draw = (width = $("form-lanes").clientWidth) =>
    fill($("form-lanes"), [drawLanes(lanes, wholePiece(width))]);
  draw();
  followPointer($("form-lanes"), $("form-readout"));
  choice.addEventListener("choice", () => draw());
  addEventListener("resize", () => draw());
  onPrint((printing) => draw(printing ? PAPER_WIDTH : undefined));
  offerAsSvg($("form"), "form", () => drawLanes(lanes, wholePiece(SAVED_WIDTH)));
}

const timeline = {
  LANES: [
    ruler,
    formLanes[0],
    keyLane,
    chordLane,
    ...ifAny(cadences, cadenceLane),
    motifLane,
    roll,
    compositeLane,
    surpriseLane,
  ],
  MOST_SCALE: 240, // pixels per quarter note
  MOST_ZOOM: 5000, // browsers cap the width of a box
  box: $("timeline"),
  zoom: 1,
  start: data.start,
  printing: false,

  get length() {
    return (data.end - data.start) / this.zoom;
  },

  get view() {
    return viewOf(this.start, this.start + this.length, this.box.clientWidth);
  },

  get mostZoom() {
    return clamp((this.zoom * this.MOST_SCALE) / this.view.scale, 1, this.MOST_ZOOM);
  },

  // Zoom, keeping still the time under a place from 0 to 1 across the view.
  zoomBy(factor, place) {
    const time = this.start + place * this.length;
    this.zoom = clamp(this.zoom * factor, 1, this.mostZoom);
    $("reel").style.width = `calc(${MARGIN}px + (100% - ${MARGIN}px) * ${this.zoom})`;
    this.scrollTo(time, place);
  },

  scrollTo(time, place) {
    this.start = clamp(time - place * this.length, data.start, data.end - this.length);
    this.box.scrollLeft = (this.start - data.start) * this.view.scale;
    this.draw();
  },

  followScroll() {
    const { scale } = this.view;
    const start = data.start + this.box.scrollLeft / scale;
    if (Math.abs(start - this.start) * scale < 1 || this.printing) return;
    this.start = clamp(start, data.start, data.end - this.length);
    this.draw();
  },

  draw() {
    const { view } = this;
    const pictures = this.printing ? this.drawnForPaper() : [drawLanes(this.LANES, view)];
    $("lanes").style.width = `${view.width}px`;
    fill($("lanes"), [...pictures, $("playhead")]);
    const [from, to] = [view.start, view.end - 2 * SLACK].map(barOf);
    const part = `Showing ${from} to ${to}; scroll for the rest.`;
    $("in-view").textContent = this.zoom > 1 ? part : "Showing the whole piece.";
  },

  // The whole piece. Numerals that do not fit follow on a few lines of their own; those of a
  // longer piece are left to the score and the lists.
  drawnForPaper() {
    const MOST_LINES = 6;
    const lines = chordLane.readableZoom(PAPER_WIDTH, MOST_LINES + 1);
    if (lines === 1 || lines > MOST_LINES) return [drawLanes(this.LANES, wholePiece(PAPER_WIDTH))];
    const others = this.LANES.filter((lane) => lane !== chordLane);
    const step = (data.end - data.start) / lines;
    const harmony = range(0, lines).map((line) => {
      const view = viewOf(data.start + line * step, data.start + (line + 1) * step, PAPER_WIDTH);
      return drawLanes([ruler, keyLane, chordLane, cadenceLane], view);
    });
    return [drawLanes(others, wholePiece(PAPER_WIDTH)), ...harmony];
  },
};

offerZoom($("timeline-section"), "timeline", timeline.box, (factor, pointer) => {
  // Zoom around the pointer, or around the visited occurrence while it is in view.
  const { left, width } = timeline.box.getBoundingClientRect();
  const place = pointer
    ? (pointer.clientX - left - MARGIN) / (width - MARGIN)
    : (choice.visited?.start - timeline.start) / timeline.length;
  timeline.zoomBy(factor, place >= 0 && place <= 1 ? place : 0.5);
});
offerAsSvg($("timeline-section"), "timeline", () => {
  const MOST_WIDTHS = 25; // drawing programs refuse much more
  const width = SAVED_WIDTH * chordLane.readableZoom(SAVED_WIDTH, MOST_WIDTHS);
  return drawLanes(timeline.LANES, wholePiece(width));
});
followPointer($("lanes"), $("readout"));
timeline.box.onscroll = () => timeline.followScroll();
addEventListener("resize", () => timeline.zoomBy(1, 0));
onPrint((printing) => {
  timeline.printing = printing;
  timeline.scrollTo(timeline.start, 0);
});
choice.addEventListener("choice", () => {
  const { start, end } = choice.visited ?? timeline.view;
  const isInView = start >= timeline.start && end <= timeline.view.end + SLACK;
  if (isInView) timeline.draw();
  else timeline.scrollTo(start, 0.1);
});
choice.addEventListener("seek", () => {
  // Without a score, the notes are to be seen on the piano roll.
  if ($("score").hidden) $("lanes").querySelector(".roll").scrollIntoView({ block: "nearest" });
});
sound.addEventListener("tick", () => {
  const { start, length } = timeline;
  const place = sound.time === null ? -1 : (sound.time - start) / length;
  // Turn the page at the right edge, but leave alone a reader who has scrolled away.
  if (place > 1 && place < 1.1) timeline.scrollTo(sound.time, 0.05);
  $("playhead").hidden = place < 0 || place > 1;
  $("playhead").style.left = `calc(${MARGIN}px + (100% - ${MARGIN}px) * ${place})`;
});
// The form above shows the whole piece, so this opens where the numerals can be read.
timeline.zoomBy(chordLane.readableZoom(timeline.view.width, timeline.mostZoom), 0);
