// The panel that names what is chosen, and leads to its occurrences and its parents.
"use strict";

{
  const MOST_LISTED = 200;
  const PORTS = { A: "Begins with", B: "Ends with", AB: "Begins and ends with" };
  const chips = new Map();

  function chipOf(occurrence, at, all) {
    const { start, kind } = occurrence;
    const sharesBar = [all[at - 1], all[at + 1]].some(
      (other) => other && barAt(other.start) === barAt(start),
    );
    const part = partOf(rowsOf(occurrence));
    const remarks = [part, ["exact", "transposed"].includes(kind) ? "" : kind]
      .filter(Boolean)
      .join(", ");
    const chip = el(
      "button",
      { className: "chip", title: [placeOf(start), kind].filter(Boolean).join(", "), tabIndex: -1 },
      sharesBar ? `${placeOf(start)} ` : `bar ${bars.number[barAt(start)]} `,
      el("span", { className: "remark" }, remarks),
    );
    chip.onclick = () => choice.visit(occurrence);
    chips.set(occurrence, chip);
    return chip;
  }

  choice.addEventListener("choice", () => {
    const { thing, parents } = choice;
    const hadFocus = $("panel").contains(document.activeElement);
    $("panel").hidden = !thing;
    chips.clear();
    if (thing) {
      const { name, label, color, occurrences } = thing;
      const unlisted = occurrences.length - MOST_LISTED;
      $("panel").style.setProperty("--color", color);
      $("chosen").replaceChildren(
        el("b", {}, name),
        ` · ${counted(occurrences.length, "occurrence")}`,
        el("span", { className: "remark" }, label),
      );
      $("occurrences").replaceChildren(
        ...occurrences.slice(0, MOST_LISTED).map(chipOf),
        unlisted > 0 ? `and ${number(unlisted)} more` : "",
      );
      $("parents").replaceChildren(
        ...parents.flatMap((parent) => [
          el("span", { className: "remark" }, `${PORTS[parent.port]} (${parent.port})`),
          el(
            "button",
            { className: "chip", onclick: () => choice.choose(thingAt(parent.node)) },
            `${parent.name} `,
            el("span", { className: "remark" }, counted(parent.occurrences.length, "time")),
          ),
        ]),
      );
    }
    if (hadFocus) (chips.values().next().value ?? $("motifs").firstChild ?? $("timeline")).focus();
  });

  // The occurrences are one stop for the Tab key, and the arrow keys step through them.
  choice.addEventListener("visit", () => {
    const current = chips.get(choice.visited) ?? chips.values().next().value;
    for (const [occurrence, chip] of chips) {
      chip.ariaCurrent = String(occurrence === choice.visited);
      chip.tabIndex = chip === current ? 0 : -1;
    }
    current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  $("occurrences").onkeydown = (event) => {
    const { previousElementSibling: ArrowLeft, nextElementSibling: ArrowRight } = event.target;
    const chip = { ArrowLeft, ArrowRight }[event.key];
    if (!chip) return;
    event.preventDefault();
    chip.focus();
    chip.click();
  };

  $("clear").onclick = () => choice.choose(null);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && choice.choose(null));
}
