// The corpus report: a summary, the spread of keys, and three tables.
"use strict";

const records = ({ fields, rows }) =>
  rows.map((row) => Object.fromEntries(fields.map((field, at) => [field, row[at]])));
const pieces = records(data.pieces);
const errors = records(data.errors);
const differing = pieces.filter((piece) => piece.key_agrees === false);
const compared = pieces.filter((piece) => piece.key_agrees !== null);

// The folder that holds every file goes without saying.
const folderOf = (path) => path.replace(/[^\\/]*[\\/]?$/, "");
let folder = folderOf(pieces[0]?.path ?? "");
for (const { path } of [...pieces, ...errors])
  while (!path.startsWith(folder)) folder = folderOf(folder);
for (const piece of pieces) piece.title ||= piece.path.slice(folderOf(piece.path).length);

const showPath = (path) => [el("span", { title: path }, path.slice(folder.length))];
const showKey = (key) => (key in data.keys ? [swatch(data.keys[key].color), key] : [key]);
const count = { className: "number", show: (value) => [number(value)] };
const COLUMNS = {
  title: { title: "Title", className: "long" },
  key: { title: "Key", show: showKey },
  probability: { title: "Probability", className: "number", show: (share) => [percent(share)] },
  declared_key: { title: "Declared key" },
  composer: { title: "Composer" },
  key_changes: { title: "Key changes", ...count },
  notes: { title: "Notes", ...count },
  bars: { title: "Bars", ...count },
  parts: { title: "Parts", ...count },
  path: { title: "File", className: "long", show: showPath },
  piece: { title: "No. in file", ...count },
  error: { title: "Error", className: "long" },
};

// A column that says nothing about any row is left out.
function columnsOf(rows, names = Object.keys(COLUMNS)) {
  const telling = (name, value) => (name === "piece" ? value > 1 : (value ?? "") !== "");
  return names
    .filter((name) => rows.some((row) => telling(name, row[name])))
    .map((name) => ({ name, ...COLUMNS[name] }));
}

const table = new Table($("pieces"), "Pieces", columnsOf(pieces), pieces, "No piece was analysed.");
new Table($("errors"), "Errors", columnsOf(errors), errors, "None.");
if (compared.length) {
  const names = ["title", "key", "probability", "declared_key", "composer", "path", "piece"];
  const title = "Where the found key is not the declared one";
  new Table($("differences"), title, columnsOf(differing, names), differing, "Nowhere.");
}

const link = (id, text) => el("a", { href: `#${id}` }, text);
$("summary").append(
  link("pieces", counted(pieces.length, "piece")),
  ` · ${counted(
    pieces.reduce((sum, piece) => sum + piece.notes, 0),
    "note",
  )} · `,
  link("errors", counted(errors.length, "error")),
);
if (compared.length) {
  const text = `${number(differing.length)} of ${counted(compared.length, "declared key")}`;
  $("summary").append(" · ", link("differences", `${text} not matched`));
}

// Each bar has a name, a colour, and a test of whether a key belongs to it.
function drawBars(holder, bars, most) {
  for (const { name, label = name, color, has, total } of bars) {
    const button = el(
      "button",
      { ariaPressed: "false", ariaLabel: `${label}: ${counted(total, "piece")}`, disabled: !total },
      el("span", { className: "count" }, total ? number(total) : ""),
      el("span", { className: "bar", style: { background: color, "--share": total / most } }),
      el("span", { className: "name" }, name),
    );
    button.onclick = () => {
      const chosen = button.ariaPressed === "false";
      for (const other of $("spread").querySelectorAll("button")) other.ariaPressed = "false";
      button.ariaPressed = String(chosen);
      table.filter((piece) => !chosen || (piece.key in data.keys && has(data.keys[piece.key])));
    };
    holder.append(button);
  }
}

const keys = Object.values(data.keys);
if (keys.length) {
  const tally = (bar) => ({
    ...bar,
    total: keys.filter(bar.has).reduce((sum, key) => sum + key.count, 0),
  });
  const largest = (bars) => Math.max(...bars.map((bar) => bar.total));
  const tonics = data.tonics.map((tonic) =>
    tally({ ...tonic, has: (key) => key.pc === tonic.pc && key.quality === tonic.quality }),
  );
  for (const quality of ["major", "minor"]) {
    drawBars(
      $(quality),
      tonics.filter((tonic) => tonic.quality === quality),
      largest(tonics),
    );
  }
  const modes = [...new Set(keys.map((key) => key.mode))]
    .map((name) => tally({ name, color: "var(--neutral)", has: (key) => key.mode === name }))
    .sort((a, b) => b.total - a.total);
  drawBars($("modes"), modes, largest(modes));
  $("spread").hidden = false;
}
