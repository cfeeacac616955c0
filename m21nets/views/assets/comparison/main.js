// The distinctive patterns of each group, and the statistics of their networks.
"use strict";

const pieceCount = data.groups.reduce((sum, group) => sum + group.pieces, 0);
$("summary").textContent =
  `${counted(pieceCount, "piece")}, seen by ${data.viewpoint}. A pattern is listed for a group ` +
  "if more of its pieces have it than chance or their length would explain. " +
  `Up to ${+(100 * data.fdr).toPrecision(3)}% of such findings may be chance all the same.`;

function shareColumn(name, title, countField, color) {
  const show = (share, row) => {
    const bar = el("span", { style: { width: `${100 * share}%`, background: color } });
    const track = el("span", { className: "track" }, bar);
    const text = `${Math.round(100 * share)}%`;
    return [el("span", { className: "share" }, track, text, remark(`(${number(row[countField])})`))];
  };
  return { name, title, show };
}

const numberColumn = (name, title, digits, className = "") => ({
  name,
  title,
  className: `number ${className}`,
  show: (value) => [digits ? String(+value.toPrecision(digits)) : number(value)],
});

function evidence(row) {
  const list = (title, items) =>
    items.length ? [el("h3", {}, title), el("ul", {}, ...items.map((i) => el("li", {}, i)))] : [];
  const alike = `${counted(row.folded, "pattern")} that only extend, shorten or overlap it`;
  return el("div", {}, ...list("Examples", row.examples), ...list(alike, row.like));
}

for (const group of data.groups) {
  const heading = el("h2", {}, swatch(group.color), group.group);
  const section = el("section", {}, heading, remark(counted(group.pieces, "piece")));
  $("patterns").append(section);
  new Table(section, {
    rows: data.patterns.filter((row) => row.group === group.group),
    whenEmpty: "No pattern sets this group apart. More pieces may show one.",
    details: evidence,
    columns: [
      { name: "pattern", title: "Pattern", className: "pattern" },
      shareColumn("share", "Its pieces", "pieces", group.color),
      shareColumn("other_share", "The others", "other_pieces", "var(--neutral)"),
      numberColumn("odds_ratio", "Odds ratio", 2, "usual"),
      { name: "q", title: "q", className: "number usual", show: (q) => [q.toPrecision(1)] },
    ],
  });
}

new Table($("groups"), {
  rows: data.groups,
  columns: [
    { name: "group", title: "Group", className: "long" },
    numberColumn("nodes", "Nodes"),
    numberColumn("edges", "Edges"),
    numberColumn("density", "Density", 2),
    numberColumn("mean_degree", "Mean degree", 3, "usual"),
    numberColumn("reciprocity", "Reciprocity", 2, "usual"),
    numberColumn("clustering", "Clustering", 2, "usual"),
    numberColumn("mean_path", "Mean path", 3, "usual"),
    numberColumn("diameter", "Diameter", 0, "usual"),
    numberColumn("entropy", "Entropy", 3),
  ],
});

$("left-out").hidden = !data.left_out.length;
new Table($("left-out"), {
  rows: data.left_out.map((reason) => ({ reason })),
  columns: [{ name: "reason", title: "Reason", className: "long" }],
});
