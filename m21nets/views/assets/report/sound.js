// Playing notes with a plain synthesiser. While it plays, "tick" fires on every frame.
"use strict";

const sound = Object.assign(new EventTarget(), {
  AHEAD: 1.5, // seconds of notes that are scheduled at a time
  time: null, // where the music is, or null in silence

  // `rows` are in order of onset.
  play(rows) {
    this.stop();
    if (!rows.length) return;
    const audio = (this.audio ??= new AudioContext());
    this.output = new DynamicsCompressorNode(audio);
    this.output.connect(audio.destination);
    const pace = 60 / clamp($("tempo").valueAsNumber || this.tempo, 20, 400);
    const [start, began] = [notes.onset[rows[0]], audio.currentTime + 0.06];
    const end = extent(rows.map((row) => notes.onset[row] + notes.duration[row]))[1];
    const when = (row) => began + (notes.onset[row] - start) * pace;
    const now = () => start + Math.max(audio.currentTime - began, 0) / pace;
    let next = 0;
    const schedule = () => {
      for (; next < rows.length && when(rows[next]) < audio.currentTime + this.AHEAD; next++) {
        this.strike(notes.pitch[rows[next]], when(rows[next]), notes.duration[rows[next]] * pace);
      }
      if (now() > end + 0.5) this.stop();
    };
    const tick = () => {
      this.frame = requestAnimationFrame(tick);
      this.announce(Math.min(now(), end));
    };
    this.timer = setInterval(schedule, 200);
    schedule();
    tick();
  },

  strike(pitch, when, seconds) {
    const frequency = 440 * 2 ** ((pitch - 69) / 12);
    const tone = new OscillatorNode(this.audio, { type: "triangle", frequency });
    const level = new GainNode(this.audio, { gain: 0 });
    const release = when + Math.max(seconds - 0.03, 0.05);
    level.gain.setTargetAtTime(0.25, when, 0.004);
    level.gain.setTargetAtTime(0.06, when + 0.02, 0.4);
    level.gain.setTargetAtTime(0, release, 0.03);
    tone.connect(level).connect(this.output);
    tone.start(when);
    tone.stop(release + 0.3);
  },

  stop() {
    clearInterval(this.timer);
    cancelAnimationFrame(this.frame);
    this.output?.disconnect();
    this.announce(null);
  },

  announce(time) {
    this.time = time;
    this.dispatchEvent(new Event("tick"));
  },
});

{
  // A note table has no tempo, so take one at which its usual step is easy to follow.
  const steps = notes.onset
    .map((onset, row) => onset - notes.onset[row - 1])
    .filter((s) => s > 0.1);
  const usual = steps.sort((a, b) => a - b)[steps.length >> 1] ?? 1;
  $("tempo").value = sound.tempo = clamp(Math.round(38 * Math.sqrt(usual)) * 4, 60, 120);
}

choice.addEventListener("visit", () => {
  if (choice.visited && $("sound").checked) sound.play(rowsOf(choice.visited));
  else sound.stop();
});
$("sound").onchange = () => choice.visit(choice.visited);
