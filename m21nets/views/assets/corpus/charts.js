// The charts. Each bar is a filter, and counts the pieces that choosing it would list.
"use strict";

function countsOf(facet, among = pieces) {
  const counts = new Map();
  for (const value of among.map(FACETS[facet].of)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

const commonestFirst = (counts) => [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));

// Makes the buttons of a facet's `values`, by value, and keeps their counts up to date.
function barsOf(facet, values, makeButton) {
  const buttons = new Map(values.map((value) => [value, makeButton(value)]));
  for (const [value, button] of buttons) button.onclick = () => filters.toggle(facet, value);
  // Bars keep the scale of the whole corpus, so that the page does not shift under the pointer.
  const totals = countsOf(facet);
  const most = Math.max(...totals.values());
  filters.addEventListener("change", () => {
    const ignored = KEY_FACETS.includes(facet) ? KEY_FACETS : [facet];
    const counts = countsOf(facet, pieces.filter(filters.test(...ignored)));
    for (const [value, button] of buttons) {
      const count = counts.get(value) ?? 0;
      const isChosen = filters.chosen[facet] === value;
      button.ariaLabel = `${value}: ${counted(count, "piece")}`;
      button.ariaPressed = String(isChosen);
      button.disabled = !count && !isChosen;
      button.querySelector(".count").textContent = totals.has(value) ? number(count) : "";
      button.style.setProperty("--share", count / most);
      button.style.setProperty("--total-share", (totals.get(value) ?? 0) / most);
    }
  });
  return buttons;
}

const span = (className, ...text) => el("span", { className }, ...text);

function drawRows(id, facet, values) {
  const button = (value) => el("button", {}, span("count"), span("bar"), span("name", value));
  $(id)
    .querySelector(".rows")
    .append(...barsOf(facet, values, button).values());
  $(id).hidden = false;
}

// A row for each mode, and a column for each tonic as it is spelled.
function drawKeys(keys) {
  const tonics = new Set(keys.sort((a, b) => a.fifths - b.fifths).map((key) => key.tonic));
  const modes = commonestFirst(countsOf("mode"));
  const namesIn = (mode) => [...tonics].map((tonic) => `${tonic} ${mode}`);
  const columns = barsOf("key", modes.flatMap(namesIn), (name) => {
    const key = keys.find((each) => each.name === name);
    const bar = el("span", { className: "bar", style: { background: key?.color ?? "" } });
    const tonic = span("name", name.split(" ")[0]);
    return el("button", { className: "column" }, span("count"), bar, tonic);
  });
  const headings = barsOf("mode", modes, (mode) => el("button", {}, mode, span("count")));
  for (const mode of modes) {
    const bars = namesIn(mode).map((name) => columns.get(name));
    $("key-chart").append(el("div", { className: "mode" }, headings.get(mode), ...bars));
  }
  $("keys").hidden = false;
}

if (pieces.some((piece) => piece.key)) drawKeys([...new Set(pieces.map((piece) => piece.key))]);
if (pieces.some((piece) => piece.key && piece.declared_key)) {
  drawRows("agreement", "declared", Object.values(AGREEMENTS));
}
if (pieces.some((piece) => piece.form)) {
  const named = commonestFirst(countsOf("form")).filter((form) => form !== NO_FORM);
  drawRows("forms", "form", [...named, NO_FORM]);
}
