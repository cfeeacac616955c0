// The words at the top of the report, the key, and the motifs and repeated passages.
"use strict";

{
  const parts = counted(Object.keys(data.parts).length, "part");
  const facts = [data.composer, data.key.name, counted(NOTE_COUNT, "note"), data.length, parts];
  $("byline").textContent = facts.filter(Boolean).join(" · ");
}

{
  const [outer] = segmentLevels;
  if (data.form.name) $("form-title").textContent = `Form: ${data.form.name}`;
  const chip = (occurrence) =>
    chooser(
      { thing: outer, occurrence, className: "chip" },
      `${occurrence.name} `,
      remark(occurrence.place),
    );
  const all = (series, noun) =>
    series.occurrences.length
      ? chooser({ thing: series, className: "chip" }, counted(series.occurrences.length, noun))
      : null;
  fill($("segments"), outer.occurrences.map(chip));
  fill($("harmony"), [all(chords, "chord"), all(cadences, "cadence")]);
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

// The tonal composite, from the tonic up. The bars of the scale's notes are filled.
{
  const { tonic, scale, pitchClasses, composite, color } = data.key;
  const [STEP, TALLEST] = [24, 72];
  const said = [];
  const columns = range(0, 12).flatMap((step) => {
    const [name, share] = [pitchClasses[(tonic + step) % 12], composite[(tonic + step) % 12]];
    const height = tenths((TALLEST * share) / Math.max(...composite));
    const place = { x: step * STEP + 1, y: 1 + TALLEST - height, width: STEP - 3, height };
    const style = { fill: scale.includes(step) ? color : "#fff", stroke: NEUTRAL };
    said.push(`${name} ${percent(share)}`);
    return [
      svg("rect", { ...place, ...style }, svg("title", {}, said.at(-1))),
      write(name, (step + 0.5) * STEP, TALLEST + 11, { fill: INK, anchor: "middle" }),
    ];
  });
  $("composite").append(picture(12 * STEP, TALLEST + 20, ...columns));
  $("composite").ariaLabel = `Tonal composite: ${said.join(", ")}`;
  offerAsSvg($("key"), "tonal composite", () => $("composite").firstChild);
}

for (const motif of motifs) {
  const name = el("span", {}, swatch(motif.color), el("b", {}, motif.name));
  const card = chooser({ thing: motif }, name, parseSvg(motif.staff), remark(countOf(motif)));
  card.title = motif.label;
  $("motifs").append(card);
}
if (motifs.length) {
  offerAsSvg($("motif-section"), "motifs", () => {
    const captioned = motifs.flatMap((motif) => {
      const caption = `${motif.name} (${countOf(motif)})`;
      const words = write(caption, 2, 20, { size: 13, fill: motif.color, weight: 600 });
      return [picture(widthOf(caption, 13) + 4, 30, words), parseSvg(motif.staff)];
    });
    return stacked(captioned);
  });
} else $("motifs-hint").textContent = "No figure returns often enough to count as a motif.";

$("sections").hidden = !sections.length;
$("sections").append(
  ...sections.map((thing) =>
    chooser({ thing, className: "chip" }, `${thing.label}, ${thing.occurrences.length}×`),
  ),
);
