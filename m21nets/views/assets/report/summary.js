// The top of the report: the key, the motifs and the repeated passages; and the table of local keys.
"use strict";

{
  const facts = [data.composer, counted(NOTE_COUNT, "note")];
  if (bars.metred) facts.push(counted(bars.start.length, "bar"));
  facts.push(counted(Object.keys(data.parts).length, "part"));
  $("byline").textContent = facts.filter(Boolean).join(" · ");
}

{
  const { name, color, ink, share, alternatives, declared } = data.key;
  $("key-name").textContent = name;
  Object.assign($("key-name").style, { background: color, color: ink });
  const rivals = alternatives
    .filter((key) => key.share >= 0.01)
    .map((key) => `${key.name} ${percent(key.share)}`);
  $("key-evidence").textContent = [
    share === null ? "As given." : `Probability ${percent(share)}.`,
    rivals.length ? `Next: ${rivals.join(", ")}.` : "",
    declared ? `The file says ${declared}.` : "",
  ].join(" ");
}

{
  const { tonic, scale, pitchClasses, composite, color } = data.key;
  const said = [];
  for (let step = 0; step < 12; step++) {
    const [name, share] = [pitchClasses[(tonic + step) % 12], composite[(tonic + step) % 12]];
    const style = {
      background: scale.includes(step) ? color : "#fff",
      "--share": share / Math.max(...composite),
    };
    said.push(`${name} ${percent(share)}`);
    $("composite").append(
      el("div", { title: said.at(-1) }, el("span", { className: "bar", style }), name),
    );
  }
  $("composite").ariaLabel = `Tonal composite: ${said.join(", ")}`;
}

// A little piano roll of one occurrence.
function sketch(occurrence, color) {
  const [width, height, thickness] = [200, motifs.length > 4 ? 44 : 80, 4];
  const canvas = el("canvas", { ariaHidden: "true", style: { height: `${height}px` } });
  const context = contextOf(canvas, width, height);
  const rows = rowsOf(occurrence);
  const [low, high] = extent(rows.map((row) => notes.pitch[row]));
  const rise = Math.min((height - thickness) / (high - low), 5);
  const stretch = width / (occurrence.end - occurrence.start);
  context.fillStyle = color;
  for (const row of rows) {
    const y = (height - thickness) / 2 - (notes.pitch[row] - (low + high) / 2) * rise;
    const length = Math.max(notes.duration[row] * stretch - 1, 1);
    context.fillRect((notes.onset[row] - occurrence.start) * stretch, y, length, thickness);
  }
  return canvas;
}

function chooser(thing, className, ...children) {
  const style = { "--color": thing.color };
  const button = el("button", { className, style, ariaPressed: "false" }, ...children);
  button.onclick = () => choice.toggle(thing);
  choice.addEventListener("choice", () => (button.ariaPressed = String(choice.thing === thing)));
  return button;
}

for (const motif of motifs) {
  const statement = motif.occurrences[motif.statement];
  const size = `${statement.stop - statement.first} notes, ${number(motif.occurrences.length)}×`;
  $("motifs").append(
    chooser(
      motif,
      "",
      el(
        "span",
        {},
        swatch(motif.color),
        el("b", {}, motif.name),
        " ",
        el("span", { className: "remark" }, size),
      ),
      sketch(statement, motif.color),
      el("span", { title: motif.label }, motif.label),
    ),
  );
}
if (!motifs.length)
  $("motifs-hint").textContent = "No figure returns often enough to count as a motif.";

$("sections").hidden = !sections.length;
$("sections").append(
  ...sections.map((section) =>
    chooser(section, "chip", `${section.label}, ${section.occurrences.length}×`),
  ),
);

$("spans-title").textContent = `${counted(data.spans.length, "local key")} as a table`;
for (const { name, color, start, share } of data.spans) {
  $("spans").append(
    el(
      "tr",
      {},
      el("td", {}, swatch(color), name),
      el("td", {}, placeOf(start)),
      el("td", { className: "number" }, percent(share)),
    ),
  );
}
