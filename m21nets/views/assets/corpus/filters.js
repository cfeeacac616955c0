// The pieces, and the filters that choose among them. All filters apply at once.
"use strict";

const pieces = data.pieces.map((row) => {
  const piece = {};
  data.fields.forEach((field, at) => (piece[field] = row[at]));
  piece.key = data.keys[piece.key] ?? null;
  piece.declared_key = data.keys[piece.declared_key] ?? null;
  return piece;
});

// The folder that holds every file goes without saying.
const folderOf = (path) => path.replace(/[^\\/]*[\\/]?$/, "");
let commonFolder = folderOf((pieces[0] ?? data.errors[0])?.path ?? "");
for (const { path } of pieces.concat(data.errors)) {
  while (!path.startsWith(commonFolder)) commonFolder = folderOf(commonFolder);
}
const shortPath = (path) =>
  path.startsWith(commonFolder) ? path.slice(commonFolder.length) : path;

const AGREEMENTS = {
  same: "The same key",
  mode: "Same tonic, another mode",
  tonic: "Another tonic",
  none: "None declared",
};

// Tonics are compared by sound, as in pieces.csv: D♯ is E♭.
function agreementOf({ key, declared_key: declared }) {
  if (!key || !declared) return AGREEMENTS.none;
  if ((key.fifths - declared.fifths) % 12) return AGREEMENTS.tonic;
  return key.mode === declared.mode ? AGREEMENTS.same : AGREEMENTS.mode;
}

const NO_FORM = "no named form";
const books = new Set(pieces.filter(({ piece }) => piece > 1).map(({ path }) => path));
for (const piece of pieces) {
  piece.file = shortPath(piece.path) + (books.has(piece.path) ? `#${piece.piece}` : "");
  piece.title ||= piece.file.slice(folderOf(piece.file).length);
  piece.agreement = agreementOf(piece);
}

// What a filter can ask of a piece. Each must be equal to the value that is asked for.
const FACETS = {
  key: { title: "Key", of: (piece) => piece.key?.name },
  mode: { title: "Mode", of: (piece) => piece.key?.mode },
  declared: { title: "Declared", of: (piece) => piece.agreement },
  form: { title: "Form", of: (piece) => piece.form || NO_FORM },
  family: { title: "Family", of: (piece) => `${piece.family}` },
};

// Takes a key such as "Eb major", "f sharp min" or "D dorian" out of what was typed. One that
// stands in quotation marks is left to be looked for in titles.
function parseQuery(query) {
  const modes = { aeolian: "minor", ionian: "major" };
  for (const mode of data.modes) modes[mode] = mode;
  for (const mode of ["major", "minor", "dorian", "mixolydian"]) modes[mode.slice(0, 3)] = mode;
  const sign = "[ -]?flat|[ -]?sharp|[b♭-]{1,2}|[#♯]{1,2}|";
  const key = `(?<!\\S)([a-g])(${sign})[ -]*(${Object.keys(modes).join("|")})(?![^\\s,])`;
  const found = [...query.matchAll(new RegExp(`["“].*?["”]|${key}`, "gi"))].find((each) => each[1]);
  if (!found) return { words: query.trim() };
  const [text, letter, signs, mode] = found.map((part) => part.toLowerCase());
  const accidental = signs.replace(/[ -]?sharp|#/g, "♯").replace(/[ -]?flat|[b-]/g, "♭");
  const words = query.slice(0, found.index) + query.slice(found.index + text.length);
  return { key: `${letter.toUpperCase()}${accidental} ${modes[mode]}`, words: words.trim() };
}

const textOf = (piece) =>
  (piece.text ??= searchable(
    [piece.title, piece.composer, piece.file, piece.key?.name, piece.form].join(" "),
  ));

// "change" fires whenever they change.
const filters = Object.assign(new EventTarget(), {
  chosen: {}, // a value for some of the facets

  // Each has a `label`, a `test` of a piece, a way to `remove` it, and perhaps a `facet`.
  active() {
    const { key, words } = parseQuery($("search").value);
    const exactly = (facet, value, remove) => {
      const { title, of } = FACETS[facet];
      return { facet, label: `${title}: ${value}`, test: (piece) => of(piece) === value, remove };
    };
    const active = Object.entries(this.chosen).map(([facet, value]) =>
      exactly(facet, value, () => this.toggle(facet, value)),
    );
    if (key) active.push(exactly("key", key, () => this.set(this.chosen, words)));
    if (words) {
      const matches = hasWordsOf(words);
      const remove = () => this.set(this.chosen, key ?? "");
      active.push({ label: `Text: ${words}`, test: (piece) => matches(textOf(piece)), remove });
    }
    return active;
  },

  // A test of a piece against all the filters, or all but those of some facets.
  test(...ignored) {
    const tests = this.active().filter(({ facet }) => !ignored.includes(facet));
    return (piece) => tests.every(({ test }) => test(piece));
  },

  set(chosen, query) {
    this.chosen = chosen;
    if ($("search").value !== query) $("search").value = query;
    this.dispatchEvent(new Event("change"));
  },

  // A piece has one key, so a key or a mode takes the place of any that was asked for before.
  toggle(facet, value) {
    const chosen = { ...this.chosen };
    const [adds, isOfKey] = [chosen[facet] !== value, KEY_FACETS.includes(facet)];
    for (const replaced of isOfKey ? KEY_FACETS : [facet]) delete chosen[replaced];
    if (adds) chosen[facet] = value;
    const query = $("search").value;
    this.set(chosen, adds && isOfKey ? parseQuery(query).words : query);
  },
});
const KEY_FACETS = ["key", "mode"];

$("search").oninput = () => filters.set(filters.chosen, $("search").value);

filters.addEventListener("change", () => {
  const remover = (text, remove, properties) => {
    const onclick = () => {
      remove();
      ($("filters").firstChild ?? $("pieces").querySelector("th button"))?.focus();
    };
    return el("button", { onclick, ...properties }, text);
  };
  const chips = filters
    .active()
    .map(({ label, remove }) =>
      remover(`${label} ×`, remove, { className: "chip", ariaLabel: `Remove the filter ${label}` }),
    );
  const clear = remover("Clear all", () => filters.set({}, ""), { className: "link clear" });
  fill($("filters"), chips.length ? [...chips, clear] : []);
});
