// The lanes on one axis of time, which scrolls and zooms. Only what is in view is drawn.
"use strict";

function playFrom(time) {
  const first = countUpTo(notes.onset, time - 1e-3);
  sound.play(Array.from({ length: NOTE_COUNT - first }, (_, at) => first + at));
}

const timeline = {
  MARGIN: 32, // pixels for the labels on the left
  MOST_SCALE: 160, // pixels per quarter note
  HINT: "Point at anything to read it. Click a coloured note to choose its motif, or a bar number to play.",
  box: $("timeline"),
  zoom: 1,

  get view() {
    const [room, length] = [this.box.clientWidth - this.MARGIN, data.end - data.start];
    const scale = (room * this.zoom) / length;
    const start = data.start + this.box.scrollLeft / scale;
    const x = (time) => this.MARGIN + (time - start) * scale;
    return { start, end: Math.min(start + room / scale, data.end), scale, x };
  },

  // Zoom, keeping still the time under a place from 0 to 1 across the view.
  zoomBy(factor, place = 0.5) {
    const { start, end, scale } = this.view;
    const most = Math.min((this.zoom * this.MOST_SCALE) / scale, 5000); // browsers cap a box's width
    this.zoom = clamp(this.zoom * factor, 1, Math.max(most, 1));
    $("time-out").ariaDisabled = $("time-fit").ariaDisabled = String(this.zoom === 1);
    $("reel").style.width = `${this.MARGIN + (this.box.clientWidth - this.MARGIN) * this.zoom}px`;
    this.scrollTo(start + place * (end - start), place);
  },

  scrollTo(time, place) {
    const room = this.box.clientWidth - this.MARGIN;
    this.box.scrollLeft = (time - data.start) * this.view.scale - place * room;
    this.redraw();
  },

  reveal(start, end) {
    if (start < this.view.start || end > this.view.end + 1e-3) this.scrollTo(start, 0.1);
  },

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  },

  // The lanes go on a canvas of their own, so that a moving playhead need not redraw them.
  draw() {
    const view = { ...this.view, font: getComputedStyle(document.body).fontFamily };
    const width = this.box.clientWidth;
    const context = contextOf((this.picture ??= el("canvas")), width, this.height);
    view.bars = numberedBars(view);
    context.textBaseline = "middle";
    for (const lane of LANES) {
      context.save();
      context.translate(0, lane.top);
      context.font = `600 12px ${view.font}`;
      if (lane.title) write(context, lane.title, this.MARGIN, -11, MUTED);
      context.font = `10px ${view.font}`;
      lane.mark(context, this.MARGIN - 6);
      context.beginPath();
      context.rect(this.MARGIN, 0, width, lane.height);
      context.clip();
      context.font = `11px ${view.font}`;
      lane.draw(context, view);
      context.restore();
    }
    this.show();
  },

  show() {
    if (!this.picture) return;
    const width = this.box.clientWidth;
    const context = contextOf($("lanes"), width, this.height);
    Object.assign($("lanes").style, { width: `${width}px`, height: `${this.height}px` });
    context.drawImage(this.picture, 0, 0, width, this.height);
    const x = sound.time === null ? -1 : this.view.x(sound.time);
    context.fillStyle = INK;
    if (x >= this.MARGIN) context.fillRect(x, 0, 1.5, this.height);
  },

  pointAt({ offsetX, offsetY }) {
    const { view } = this;
    const time = view.start + Math.max(offsetX - this.MARGIN, 0) / view.scale;
    const lane = LANES.find(({ top, height }) => top <= offsetY && offsetY < top + height);
    const found = lane?.at?.(time, offsetY - lane.top, view);
    const place =
      found?.time === undefined ? `bar ${bars.number[barAt(time)]}` : placeOf(found.time);
    $("readout").textContent = [place, spanAt(found?.time ?? time).name, found?.text]
      .filter(Boolean)
      .join(" · ");
    $("lanes").style.cursor = found?.choose ? "pointer" : "";
    return found;
  },
};

timeline.height = 0;
for (const lane of LANES) {
  lane.top = timeline.height + (lane.title ? 24 : 0);
  timeline.height = lane.top + lane.height + 2;
}

// The buttons and keys that zoom a view, whose `zoomBy(0)` shows all of it.
function bindZoom(name, box, zoomBy) {
  for (const [suffix, keys, factor] of [
    ["in", "+=", 1.6],
    ["out", "-", 1 / 1.6],
    ["fit", "0", 0],
  ]) {
    $(`${name}-${suffix}`).onclick = () => zoomBy(factor);
    box.addEventListener("keydown", (event) => {
      if (keys.includes(event.key) && !event.ctrlKey && !event.metaKey) zoomBy(factor);
    });
  }
}

bindZoom("time", timeline.box, (factor) => {
  // Zoom around the visited occurrence while it is in view.
  const { start, end } = timeline.view;
  const place = (choice.visited?.start - start) / (end - start);
  timeline.zoomBy(factor, place >= 0 && place <= 1 ? place : 0.5);
});
timeline.box.onscroll = () => timeline.redraw();
timeline.box.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const place = (event.offsetX - timeline.MARGIN) / (timeline.box.clientWidth - timeline.MARGIN);
    timeline.zoomBy(2 ** clamp(-event.deltaY / 100, -0.5, 0.5), place);
  },
  { passive: false },
);
$("lanes").onpointermove = (event) => timeline.pointAt(event);
$("lanes").onclick = (event) => timeline.pointAt(event)?.choose?.();
$("lanes").onmouseleave = () => ($("readout").textContent = timeline.HINT);
$("readout").textContent = timeline.HINT;
$("play-all").onclick = () => (sound.time === null ? playFrom(timeline.view.start) : sound.stop());

choice.addEventListener("visit", () => {
  if (choice.visited) timeline.reveal(choice.visited.start, choice.visited.end);
  timeline.redraw();
});
sound.addEventListener("tick", () => {
  const label = sound.time === null ? "Play" : "Stop";
  if ($("play-all").textContent !== label) $("play-all").textContent = label;
  const { start, end } = timeline.view;
  // Turn the page at the right edge, but leave alone a reader who has scrolled away.
  if (sound.time !== null && sound.time > end && sound.time < end + (end - start) / 10) {
    timeline.scrollTo(sound.time, 0.05);
  }
  timeline.show();
});
new ResizeObserver(() => requestAnimationFrame(() => timeline.zoomBy(1, 0))).observe(timeline.box);
timeline.draw();
