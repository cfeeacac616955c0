// The results in words. A list is filled when it is opened, and all are open on paper.
"use strict";

{
  function addList(id, title, headings, rowsOfList) {
    const body = el("tbody");
    const head = el("tr", {}, ...headings.map((heading) => el("th", { scope: "col" }, heading)));
    const table = el("table", {}, el("thead", {}, head), body);
    const details = el("details", { id }, el("summary", {}, title), table);
    const line = (cells) => el("tr", {}, ...cells.map((cell) => cellOf([cell].flat())));
    const cellOf = (contents) => {
      const cell = el("td");
      fill(cell, contents);
      return cell;
    };
    const complete = () => body.firstChild ?? fill(body, rowsOfList().map(line));
    details.ontoggle = complete;
    let wasOpen;
    onPrint((printing) => {
      complete();
      if (printing) wasOpen = details.open;
      details.open = printing || wasOpen;
    });
    $("lists").append(details);
  }

  const link = (thing, occurrence, ...words) =>
    el("button", { className: "link", onclick: () => choice.seek(thing, occurrence) }, ...words);
  const separated = (items, gap) => items.flatMap((item, at) => (at ? [gap, item] : [item]));

  const recurring = [...motifs, ...sections];
  if (recurring.length) {
    addList("occurrence-list", "Occurrences", ["Motif or passage", "Where"], () =>
      recurring.map((thing) => {
        const places = thing.occurrences.map((occurrence, at) => {
          const [place, remarks] = captionOf(thing, at);
          return link(thing, occurrence, place, remarks && remark(` (${remarks})`));
        });
        const name = el("b", {}, thing.rank ? thing.name : capitalized(thing.label));
        return [
          [swatch(thing.color), name, el("br"), remark(countOf(thing))],
          separated(places, "; "),
        ];
      }),
    );
  }

  addList("segment-list", "Segments", ["Segment", "Where", "Key", "Holds"], () => {
    const [outer, inner] = segmentLevels;
    return outer.occurrences.map((segment) => {
      const held = segmentsAround(outer, segment).map(({ occurrence }) =>
        link(inner, occurrence, occurrence.name, remark(` (${occurrence.place})`)),
      );
      return [
        link(outer, segment, segment.name),
        segment.place,
        segment.key,
        separated(held, "; "),
      ];
    });
  });

  // The chords of each local key, with a stroke where a new bar begins, and each cadence at its goal.
  addList("harmony-list", "Keys, chords and cadences", ["Key", "From", "Chords"], () => {
    const chordsByKey = groupBy(chords.occurrences, ({ start }) => keySpanAt(start));
    const goals = new Map(
      cadences.occurrences.map((each) => [stretchAt(chords.occurrences, each.time), each]),
    );
    return data.spans.map((span) => {
      const words = (chordsByKey.get(span) ?? []).flatMap((chord, at, all) => {
        const opensBar = bars.metred && at && barAt(chord.start) !== barAt(all[at - 1].start);
        const cadence = goals.get(chord);
        return [
          opensBar ? remark(`| ${bars.number[barAt(chord.start)]}\xa0`) : null,
          link(chords, chord, chord.name),
          cadence ? link(cadences, cadence, el("b", {}, `\xa0(${cadence.name})`)) : null,
          " ",
        ];
      });
      const key = [swatch(span.color), span.name, " ", remark(percent(span.share))];
      return [key, placeOf(span.start), words];
    });
  });
}
