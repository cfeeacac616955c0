// The corpus report: its summary and tables, and the reader's place in them.
"use strict";

const isDisagreement = ({ agreement }) => [AGREEMENTS.mode, AGREEMENTS.tonic].includes(agreement);
const chooseFamily = (family) => {
  filters.set({ family: `${family}` }, "");
  $("pieces").scrollIntoView();
  $("filters").firstChild.focus();
};

const families = [...groupBy(pieces, (piece) => piece.family)]
  .filter(([family, members]) => family !== null && members.length > 1)
  .map(([family, members]) => {
    const titles = [...new Set(members.map((piece) => piece.title))];
    return { family, size: members.length, titles };
  })
  .sort((a, b) => b.size - a.size);

// A piece that is like no other has a family number in pieces.csv, but no family to show.
const familyNumbers = new Set(families.map(({ family }) => family));
for (const piece of pieces) if (!familyNumbers.has(piece.family)) piece.family = null;

// Where one composer wrote all of several pieces, the summary says so in place of a column.
const composers = new Set(pieces.map((piece) => piece.composer));
const soleComposer = pieces.length > 1 && composers.size === 1 ? pieces[0].composer : "";

// A column that says nothing about any row is left out.
const telling = (columns, rows) =>
  columns.filter(({ name }) => rows.some((row) => (row[name] ?? "") !== ""));
const counts = (name, title, need = "") => ({
  name,
  title,
  className: `number ${need}`,
  show: (value) => [number(value)],
});

// A path may break after each folder.
const showPath = (path) => path.split(/(?<=[\\/])/).flatMap((part) => [part, el("wbr")]);
const showShare = (share) => [percent(share).replace("over ", ">")];

const table = new Table($("pieces"), {
  rows: pieces,
  whenEmpty: "No piece was analysed.",
  details: (piece) => evidenceOf(piece, visit),
  columns: telling(
    [
      { name: "title", title: "Title", className: "long" },
      { name: "key", title: "Key", show: (key) => [keyLabel(key)], order: (key) => key.name },
      { name: "probability", title: "Prob.", className: "number", show: showShare },
      {
        name: "declared_key",
        title: "Declared",
        order: (key) => key.name,
        show: (key, piece) => [
          span("key", key.name),
          isDisagreement(piece)
            ? span(
                "difference",
                `another ${piece.agreement === AGREEMENTS.mode ? "mode" : "tonic"}`,
              )
            : null,
        ],
      },
      { name: "form", title: "Form", className: "usual form-name" },
      ...(soleComposer ? [] : [{ name: "composer", title: "Composer", className: "long usual" }]),
      { name: "family", title: "Family", className: "number extra" },
      counts("key_changes", "Key changes", "extra"),
      counts("notes", "Notes", "extra"),
      counts("bars", "Bars", "extra"),
      { name: "file", title: "File", className: "long usual", show: showPath },
    ],
    pieces,
  ),
});
filters.addEventListener("change", () => table.filter(filters.test()));

// A table of its own, with a box that searches the `text` of its rows if they fill several pages.
function listIn(id, rows, columns, text) {
  const list = new Table($(id), { rows, columns: telling(columns, rows) });
  if (rows.length) $(id).hidden = false;
  if (rows.length <= Table.PAGE) return;
  const ariaLabel = `Filter: ${$(id).querySelector("h2").textContent}`;
  const box = el("input", {
    className: "control",
    type: "search",
    placeholder: "Filter",
    ariaLabel,
  });
  box.oninput = () => {
    const matches = hasWordsOf(box.value);
    list.filter((row) => matches((row.text ??= searchable(text(row)))));
  };
  $(id).querySelector(".heading").append(box);
}

{
  const MOST_TITLES = 6;
  const showFamily = (family) => [
    el("button", { className: "link", onclick: () => chooseFamily(family) }, `Family\xa0${family}`),
  ];
  const showTitles = (titles) => [
    titles.slice(0, MOST_TITLES).join("; "),
    titles.length > MOST_TITLES ? remark(` and ${titles.length - MOST_TITLES} more`) : null,
  ];
  const columns = [
    { name: "family", title: "Family", show: showFamily },
    counts("size", "Pieces"),
    { name: "titles", title: "Titles", className: "long", show: showTitles, order: ([one]) => one },
  ];
  listIn("families", families, columns, ({ titles }) => titles.join(" "));

  const file = { name: "file", title: "File", className: "long", show: showPath };
  const errors = data.errors.map(({ path, piece, error }) => ({
    file: shortPath(path) + (piece > 1 || books.has(path) ? `#${piece}` : ""),
    // A message begins with its file, which has a column here.
    error: error.startsWith(path) ? error.slice(path.length).replace(/^(#\d+)?[:,] /, "") : error,
  }));
  const error = { name: "error", title: "Error", className: "long" };
  listIn("errors", errors, [file, error], (row) => `${row.file} ${row.error}`);
  const passedOver = data.passedOver.map((path) => ({ file: shortPath(path) }));
  listIn("passed-over", passedOver, [file], (row) => row.file);
}

{
  const sources = data.sources.map((source) => el("li", {}, source));
  fill($("sources"), sources);
  $("sources").hidden = document.querySelector("h1").textContent === data.sources.join(", ");

  // The address holds the reader's place, so these scroll without changing it.
  const link = (id, text) =>
    el("button", { className: "link", onclick: () => $(id).scrollIntoView() }, text);
  const notes = pieces.reduce((sum, piece) => sum + piece.notes, 0);
  const skipped = data.passedOver.length;
  const facts = [
    soleComposer,
    link("pieces", counted(pieces.length, "piece")),
    counted(notes, "note"),
    families.length && link("families", counted(families.length, "family", "families")),
    link("errors", counted(data.errors.length, "error")),
    skipped && link("passed-over", `${counted(skipped, "file")} passed over`),
  ];
  fill(
    $("summary"),
    facts.filter(Boolean).flatMap((fact, at) => (at ? [" · ", fact] : [fact])),
  );
}

// The filters, the order, the page and the open row are kept in the address. So they outlast a
// reload, can be bookmarked, and come back with the browser's Back button.
function addressOfPlace() {
  const { sorting, page, opened } = table;
  const place = {
    ...filters.chosen,
    text: $("search").value,
    sort: sorting && (sorting.sign < 0 ? "-" : "") + sorting.name,
    page: page && page + 1,
    open: opened?.id,
  };
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
}

function goToPlaceInAddress() {
  const place = new URLSearchParams(location.hash.slice(1));
  const sort = place.get("sort") ?? "";
  table.opened = pieceById.get(Number(place.get("open"))) ?? null;
  table.sortBy(sort.replace(/^-/, ""), sort.startsWith("-") ? -1 : 1);
  const chosen = [...place].filter(([name]) => Object.hasOwn(FACETS, name));
  filters.set(Object.fromEntries(chosen), place.get("text") ?? "");
  table.turnTo((Number(place.get("page")) || 1) - 1);
}

// Opens another piece's row, with the filters lifted if they hide it.
function visit(piece) {
  history.pushState(null, "", location.href);
  if (!table.wanted(piece)) filters.set({}, "");
  table.open(piece);
}

goToPlaceInAddress();
addEventListener("popstate", goToPlaceInAddress);
table.addEventListener("change", () => history.replaceState(null, "", addressOfPlace()));
