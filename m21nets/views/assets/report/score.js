// The engraved score, where there is one. The heads of row 7 have the ids n7, n7-1 and so on.
"use strict";

$("score-section").hidden = !data.score.pages && !data.score.lacking;
$("score").hidden = !data.score.pages;
if (data.score.lacking) $("score-note").textContent = `${data.score.lacking}.`;

if (data.score.pages) {
  const box = $("score");
  if (!data.spelled)
    $("score-note").append(" Spellings are guessed, and a player’s rhythms rounded.");
  if (!bars.metred) $("score-note").append(" The metre is unknown, so the bars only mark time.");
  for (const page of data.score.pages) {
    const svg = new DOMParser().parseFromString(page, "image/svg+xml").documentElement;
    const { width, height } = svg.viewBox.baseVal;
    box.append(el("div", { style: { "aspect-ratio": `${width} / ${height}` } }, svg));
  }
  // Verovio would set real sharps and flats in a music font that the page does not carry.
  for (const words of box.querySelectorAll(".key .text > tspan")) {
    words.textContent = words.textContent.replace(/(?<=^[A-G][b#]?)[b#]/g, (s) =>
      s === "b" ? "♭" : "♯",
    );
  }

  const rowOf = (head) => parseInt(head.id.slice(1));
  const heads = [...box.querySelectorAll("g.note")];
  const colorNotes = () => {
    box.classList.toggle("choosing", choice.thing !== null);
    for (const head of heads) {
      head.style.color = choice.colorOf(rowOf(head)) ?? "";
      head.classList.toggle("chosen", choice.light[rowOf(head)] === CHOSEN);
    }
    for (const motif of motifs) {
      const color = choice.thing && choice.thing !== motif ? FAINT : motif.color;
      for (const name of box.querySelectorAll(`.${motif.name}`)) name.style.color = color;
    }
  };
  colorNotes();
  choice.addEventListener("choice", colorNotes);

  // Scroll the score, but never the page.
  choice.addEventListener("visit", () => {
    const head = choice.visited && $(`n${data.rows[choice.visited.first]}`);
    if (!head) return;
    const [frame, system, note] = [box, head.closest(".system"), head].map((e) =>
      e.getBoundingClientRect(),
    );
    if (note.top < frame.top || note.bottom > frame.bottom - 150) {
      box.scrollTop += Math.max(system.top - 12, note.bottom - frame.height / 2) - frame.top;
    }
    if (note.left < frame.left || note.right > frame.right)
      box.scrollLeft += note.left - frame.left - 40;
  });
  box.onclick = ({ target }) => {
    const head = target.closest("g.note");
    if (head) choice.chooseNote(rowOf(head));
  };
}
