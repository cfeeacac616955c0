// The panel that names what is chosen, and leads to its occurrences, onwards, and back.
"use strict";

// What tells an occurrence from its neighbours: [its place or name, remarks].
function captionOf(thing, at) {
  const { occurrences, isSeries } = thing;
  const occurrence = occurrences[at];
  if (isSeries)
    return [occurrence.name, occurrence.place ?? barOf(occurrence.time ?? occurrence.start)];
  if (occurrence.place) return [occurrence.place, ""];
  const sharesBar = [occurrences[at - 1], occurrences[at + 1]].some(
    (other) => other && barOf(other.start) === barOf(occurrence.start),
  );
  const remarks = [partOf(rowsOf(occurrence)), isExact(occurrence) ? "" : occurrence.kind];
  return [(sharesBar ? placeOf : barOf)(occurrence.start), remarks.filter(Boolean).join(", ")];
}

{
  const CHIPS = 200; // occurrences that are listed at a time
  let listed = {};
  const indexNow = () => choice.thing.occurrences.indexOf(choice.visited);
  const seek = (at) => {
    const { occurrences } = choice.thing;
    choice.seek(choice.thing, occurrences[clamp(at, 0, occurrences.length - 1)]);
  };

  // The occurrences are one stop for the Tab key, and the arrow keys step through them.
  function listOccurrences(thing, current) {
    const first = current - (current % CHIPS);
    const stop = Math.min(first + CHIPS, thing.occurrences.length);
    const chip = (at, ...text) =>
      el("button", { className: "chip", tabIndex: -1, onclick: () => seek(at) }, ...text);
    if (listed.thing !== thing || listed.first !== first) {
      const chips = range(first, stop).map((at) => {
        const [words, remarks] = captionOf(thing, at);
        return chip(at, `${words} `, remark(remarks));
      });
      const later = thing.occurrences.length - stop;
      listed = { thing, first, chips };
      fill($("occurrences"), [
        first ? chip(first - 1, `${number(first)} earlier`) : null,
        ...chips,
        later ? chip(stop, `${number(later)} more`) : null,
      ]);
    }
    listed.chips.forEach((each, at) => {
      each.ariaCurrent = String(first + at === current);
      each.tabIndex = first + at === current ? 0 : -1;
    });
    const [strip, chosen] = [$("occurrences"), listed.chips[current - first]];
    strip.scrollLeft = chosen.offsetLeft + (chosen.offsetWidth - strip.clientWidth) / 2;
    $("earlier").ariaDisabled = String(current === 0);
    $("later").ariaDisabled = String(current === thing.occurrences.length - 1);
    return chosen;
  }

  function listLinks() {
    const links = linksOf(choice.thing, choice.visited).flatMap((link, at, all) => {
      const { relation, thing, occurrence } = link;
      const [name, more] = thing.isSeries
        ? [occurrence.name, occurrence.place]
        : [thing.name, `${number(thing.occurrences.length)}×`];
      const onclick = () => choice.choose(thing, occurrence);
      return [
        relation === all[at - 1]?.relation ? null : remark(relation),
        el("button", { className: "chip", onclick }, `${name} `, remark(more)),
      ];
    });
    const last = choice.trail.at(-1);
    const back =
      last &&
      el(
        "button",
        { id: "back", className: "chip", onclick: () => choice.goBack() },
        `← Back to ${(last.thing.isSeries ? last.visited : last.thing).name}`,
      );
    fill($("links"), [back ?? null, ...links]);
    $("links").scrollLeft = 0;
  }

  choice.addEventListener("choice", () => {
    const { thing, visited } = choice;
    const focusIn = (id) => $(id).contains(document.activeElement);
    const [onChips, onLinks, onClear] = ["occurrences", "links", "clear"].map(focusIn);
    $("panel").hidden = !thing;
    if (thing) {
      const { name, label = "" } = thing.isSeries ? visited : thing;
      const count = thing.isSeries ? "" : ` · ${countOf(thing)}`;
      $("dock").style.setProperty("--color", thing.color);
      $("chosen").replaceChildren(el("b", {}, name), count, " ", remark(label));
      const current = listOccurrences(thing, indexNow());
      listLinks();
      if (onChips || onLinks) ((onLinks && $("back")) || current).focus({ preventScroll: true });
    } else if (onChips || onLinks || onClear) $("play").focus();
    measureDock();
  });

  // What is scrolled into view, or takes the focus, must stay clear of the dock.
  const measureDock = () =>
    document.documentElement.style.setProperty("--dock", `${$("dock").offsetHeight}px`);
  addEventListener("resize", measureDock);
  measureDock();

  $("earlier").onclick = () => seek(indexNow() - 1);
  $("later").onclick = () => seek(indexNow() + 1);
  $("occurrences").onkeydown = (event) => {
    const at = indexNow();
    const wanted = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: Infinity }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    seek(wanted);
  };
  $("clear").onclick = () => choice.choose(null);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && choice.choose(null));
}
