// Playing notes with a plain synthesiser. While it plays, "tick" fires on every frame.
"use strict";

// The control shows the tempo that holds for longest, and scales all the file's tempos with it.
const tempo = (() => {
  const { times, seconds, isStated } = data.clock;
  const lasting = new Map();
  for (const at of range(1, times.length)) {
    const length = times[at] - times[at - 1];
    const perMinute = Math.round((60 * length) / (seconds[at] - seconds[at - 1]));
    lasting.set(perMinute, (lasting.get(perMinute) ?? 0) + length);
  }
  const [prevailing] = [...lasting].reduce((a, b) => (b[1] > a[1] ? b : a));

  // For a file without a tempo: one at which its usual step is easy to follow.
  function easyTempo() {
    const SHORTEST_STEP = 0.1; // quarter notes; less is a spread chord
    const steps = range(1, NOTE_COUNT).map((row) => notes.onset[row] - notes.onset[row - 1]);
    const sorted = steps.filter((step) => step > SHORTEST_STEP).sort((a, b) => a - b);
    const forQuarters = 152; // and half that for sixteenths
    const fitting = forQuarters * Math.sqrt(sorted[sorted.length >> 1] ?? 1);
    return clamp(4 * Math.round(fitting / 4), 60, 120);
  }

  // Without a metre there are no quarter notes to count, so the control is in per cent.
  const asWritten = bars.metred ? Math.max(prevailing, 1) : 100;
  const first = isStated || !bars.metred ? asWritten : easyTempo();
  const [min, max] = [Math.min(20, first), Math.max(400, first)];
  Object.assign($("tempo"), { value: first, min, max });
  if (!bars.metred) {
    $("tempo-unit").textContent = "Speed";
    $("tempo").after("%");
    $("tempo").ariaLabel = "Speed, in per cent";
  }
  return { speed: () => clamp($("tempo").valueAsNumber || first, min, max) / asWritten };
})();

const sound = Object.assign(new EventTarget(), {
  AHEAD: 1.5, // seconds of notes that are scheduled at a time
  time: null, // where the music is, or null in silence

  // Plays what some rows, in order of onset, hold between two times.
  play(rows, start, end) {
    this.stop();
    if (!rows.length) return;
    const audio = (this.audio ??= new AudioContext());
    this.output = new DynamicsCompressorNode(audio);
    this.output.connect(audio.destination);
    this.restart = () => {
      const from = this.time;
      this.play(
        rows.filter((row) => endOf(row) > from),
        from,
        end,
      );
    };
    const [speed, began] = [tempo.speed(), audio.currentTime + 0.06];
    const clock = (time) => began + (secondsAt(clamp(time, start, end)) - secondsAt(start)) / speed;
    const now = () => timeAt(secondsAt(start) + Math.max(audio.currentTime - began, 0) * speed);
    let next = 0;
    const schedule = () => {
      for (; next < rows.length; next++) {
        const [row, when] = [rows[next], clock(notes.onset[rows[next]])];
        if (when > audio.currentTime + this.AHEAD) break;
        this.strike(notes.pitch[row], when, clock(endOf(row)) - when);
      }
      if (audio.currentTime > clock(end) + 0.3) this.stop();
    };
    const tick = () => {
      this.frame = requestAnimationFrame(tick);
      this.announce(Math.min(now(), end));
    };
    this.timer = setInterval(schedule, 200);
    schedule();
    tick();
  },

  playFrom(time) {
    const rows = rowsBetween(time, Infinity);
    this.play(rows, Math.max(time, notes.onset[rows[0]]), data.end);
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
  const playChoice = () => {
    const { visited } = choice;
    if (visited && $("sound").checked) sound.play(rowsOf(visited), visited.start, visited.end);
    else sound.stop();
  };
  choice.addEventListener("choice", playChoice);
  $("sound").onchange = playChoice;
  $("tempo").onchange = () => sound.time !== null && sound.restart();
  $("play").onclick = () => {
    if (sound.time !== null) sound.stop();
    else sound.playFrom(choice.visited?.start ?? timeline.view.start);
  };
  sound.addEventListener("tick", () => {
    const label = sound.time === null ? "Play" : "Stop";
    if ($("play").textContent !== label) $("play").textContent = label;
  });
}
