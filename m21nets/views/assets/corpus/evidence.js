// What opens under a piece's row: the evidence, and the command for its full report.
"use strict";

const pieceById = new Map(pieces.map((piece) => [piece.id, piece]));
const keyLabel = (key) => el("span", { className: "key" }, swatch(key.color), key.name);

// `visit(piece)` is called when the reader chooses one of the nearest pieces.
function evidenceOf(piece, visit) {
  const { rivals = [], spans, segments, motifs, nearest } = piece.evidence;
  const block = (className, title, ...contents) =>
    el("div", { className }, el("h3", {}, title), ...contents);
  const list = (items) => el("ul", {}, ...items.map((item) => el("li", {}, ...item)));
  const band = (stretches) =>
    el(
      "div",
      { className: "band", ariaHidden: "true" },
      ...stretches.map(({ text, length, background, color }) =>
        el("span", { style: { "--length": length, background, color } }, text),
      ),
    );

  function keys() {
    const ranked = [[piece.key, piece.probability], ...rivals.map(([at, p]) => [data.keys[at], p])];
    const items = ranked.map(([key, share]) => [keyLabel(key), " ", remark(percent(share))]);
    if (!rivals.length) items.push([remark("No rival comes near.")]);
    if (piece.declared_key) items.push([remark(`The file says ${piece.declared_key.name}.`)]);
    return block("rivals", "Key and rivals", list(items));
  }

  function localKeys() {
    const total = spans.reduce((sum, [, length]) => sum + length, 0);
    const stretches = spans.map(([at, length]) => {
      const { name, short, color, ink } = data.keys[at];
      return { text: length > total / 3 ? name : short, length, background: color, color: ink };
    });
    const named = spans.map(
      ([key, , place], at) => data.keys[key].name + (at ? ` (${place})` : ""),
    );
    return block("local-keys across", "Local keys", band(stretches), el("p", {}, named.join(", ")));
  }

  function form() {
    const colors = { background: "var(--faint)", color: "var(--ink)" };
    const stretches = segments.map(([text, , length]) => ({ text, length, ...colors }));
    const named = segments.map(([label, role, , place]) => `${role || label} (${place})`);
    const title = piece.form ? `Form: ${piece.form}` : "Form";
    return block("form across", title, band(stretches), el("p", {}, named.join(", ")));
  }

  function bestMotifs() {
    const items = motifs.map(([label, count, exact, place]) => [
      `${label} `,
      remark(`${occurrenceCount(count, exact, true)}; from ${place}`),
    ]);
    return block("motifs", "Motifs", list(items));
  }

  function nearestPieces() {
    const items = nearest.map(([id, score]) => {
      const other = pieceById.get(id);
      const properties = { className: "link", title: other.file, onclick: () => visit(other) };
      return [remark(score.toFixed(2)), el("button", properties, other.title)];
    });
    return block("nearest", "Nearest pieces, and their likeness", list(items));
  }

  // What a narrow screen has no column for.
  function facts() {
    const sizes = [
      counted(piece.notes, "note"),
      piece.bars ? counted(piece.bars, "bar") : piece.seconds && `${Math.round(piece.seconds)} s`,
      counted(piece.parts, "part"),
      piece.family !== null && `family ${piece.family}`,
    ];
    const lines = [piece.composer, sizes.filter(Boolean).join(" · "), piece.file];
    return block("facts", "The piece", list(lines.filter(Boolean).map((line) => [line])));
  }

  function command() {
    const words = ["m21nets analyze", piece.source, ...data.options, `-o piece-${piece.id}`];
    const code = el("code", {}, words.join(" "));
    const copy = control("Copy", async () => {
      getSelection().selectAllChildren(code);
      try {
        await navigator.clipboard.writeText(code.textContent);
        copy.textContent = "Copied";
      } catch {
        copy.textContent = "Selected"; // the browser leaves the copying to the reader
      }
    });
    const isRelative = !/^([\\/]|[A-Za-z]:|corpus:|example:)/.test(piece.path);
    return block(
      "across",
      "For the full report",
      el("div", { className: "command" }, code, copy),
      isRelative ? remark("Run it in the folder where you ran m21nets corpus.") : null,
    );
  }

  const blocks = [
    piece.key && keys(),
    motifs && bestMotifs(),
    nearest && nearestPieces(),
    facts(),
    spans && localKeys(),
    segments && form(),
    command(),
  ];
  return el("div", { className: "evidence" }, ...blocks.filter(Boolean));
}
