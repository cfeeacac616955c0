// The things that can be chosen. Each has a `name`, a `color` and `occurrences`, in order of time,
// and may have:
//   label      more words for it
//   statement  the index of the occurrence to begin with
//   nodes      its node in each map that it is on
//   isSeries   true if its occurrences are things in their own right, with a name and a label,
//              of which only one is lit at a time: the chords, the cadences, a level of segments
"use strict";

const motifs = data.motifs.map((motif, at) => ({
  ...motif,
  name: `M${at + 1}${motif.role ? `, ${motif.role}` : ""}`,
  rank: at + 1,
  nodes: {},
}));
const sections = data.sections.map((section) => ({ ...section, name: "Passage", color: ACCENT }));

const seriesOf = (name, occurrences) => ({ name, occurrences, color: ACCENT, isSeries: true });

const chords = seriesOf(
  "Chords",
  data.chords.map(([start, end, numeral, symbol, share], at) => ({
    start,
    end,
    name: numeral,
    label: `${symbol} in ${keyAt(start)}, probability ${percent(share)}`,
    id: `h${at}`,
  })),
);

const CADENCE_NAMES = {
  PAC: "perfect authentic cadence",
  IAC: "imperfect authentic cadence",
  HC: "half cadence",
  DC: "deceptive cadence",
};

// A cadence plays from the chord before its goal.
const cadences = seriesOf(
  "Cadences",
  data.cadences.map(({ time, kind, key, share }, at) => ({
    start: stretchAt(chords.occurrences, time - 2 * SLACK)?.start ?? time,
    end: stretchAt(chords.occurrences, time)?.end ?? data.end,
    time,
    name: kind,
    label: `${CADENCE_NAMES[kind]} in ${key}, probability ${percent(share)}`,
    id: `c${at}`,
  })),
);

// From the outer segments inwards, without a level that only spans the piece.
const segmentLevels = data.form.levels
  .map((level, depth) =>
    level.map((segment, at) => ({
      ...segment,
      id: depth ? null : `s${at}`,
      name: [segment.letter, segment.role].filter(Boolean).join(" "),
      label: `${segment.place}, ${segment.key}${segment.repeated ? ", repeated" : ""}`,
    })),
  )
  .filter((level, depth, all) => level.length > 1 || depth === all.length - 1)
  .map((level) => seriesOf("Segments", level));

// The thing that each node of a map stands for. Its occurrences are listed when it is first met.
const mapThings = { structure: [], transition: [] };
for (const [map, { nodes }] of Object.entries(data.maps)) {
  nodes.forEach(({ motif }, node) => {
    if (!motifs[motif - 1] || !nodes[node].isMotif) return;
    mapThings[map][node] = motifs[motif - 1];
    motifs[motif - 1].nodes[map] = node;
  });
}

function thingAt(map, node) {
  const { name, label, motif, occurrences, statement } = data.maps[map].nodes[node];
  return (mapThings[map][node] ??= {
    name,
    label,
    statement,
    color: motifs[motif - 1]?.color ?? ACCENT,
    occurrences: occurrences ?? placesOfPattern(node),
    nodes: { [map]: node },
  });
}

function placesOfPattern(node) {
  const { nodes, symbols } = data.maps.transition;
  const { row, count, level } = nodes[node];
  return symbols.suffixes
    .slice(row, row + count)
    .map((at) => ({
      first: symbols.first[at],
      stop: symbols.stop[at + level],
      start: symbols.start[at],
      end: symbols.end[at + level],
    }))
    .sort((a, b) => a.start - b.start);
}

// A transposed occurrence has exactly the steps of the statement.
const isExact = ({ kind = "exact" }) => data.unchanged.includes(kind);

function countOf({ occurrences, rank }) {
  return occurrenceCount(occurrences.length, occurrences.filter(isExact).length, rank);
}

// The two patterns that begin and end one of the transition map.
function parentsOf(thing) {
  const edges =
    data.maps.transition?.edges.filter(([, to]) => to === thing.nodes?.transition) ?? [];
  edges.sort(([, , a], [, , b]) => a.localeCompare(b));
  return edges.map(([from, , port]) => ({ thing: thingAt("transition", from), port }));
}

// Where a reader can go on to: a list of { relation, thing }, perhaps with an `occurrence`.
function linksOf(thing, visited) {
  if (thing === chords) return [chordsLike(visited)];
  if (segmentLevels.includes(thing)) return segmentsAround(thing, visited);
  const PORTS = { A: "Begins with", B: "Ends with", AB: "Begins and ends with" };
  const parents = parentsOf(thing).map((parent) => ({ ...parent, relation: PORTS[parent.port] }));
  return [...neighboursInStructure(thing), ...parents];
}

function neighboursInStructure(thing) {
  const node = thing.nodes?.structure;
  const linked = (end, relation, words) =>
    (data.maps.structure?.edges ?? [])
      .filter((edge) => edge[1 - end] === node && edge[2] === relation)
      .map((edge) => ({ relation: words, thing: thingAt("structure", edge[end]) }));
  return [
    ...linked(0, "part", "Made from"),
    ...linked(0, "variant", "Variant of"),
    ...linked(1, "variant", "Varied as"),
    ...linked(1, "part", "Part of"),
  ];
}

function chordsLike(chord) {
  const occurrences = chords.occurrences.filter(({ name }) => name === chord.name);
  const thing = { name: `Every ${chord.name}`, color: ACCENT, occurrences };
  return { relation: "Show", thing, occurrence: chord };
}

function segmentsAround(level, segment) {
  const depth = segmentLevels.indexOf(level);
  const overlaps = ({ start, end }) => start < segment.end - SLACK && end > segment.start + SLACK;
  const linked = (relation, thing) =>
    (thing?.occurrences ?? [])
      .filter(overlaps)
      .map((occurrence) => ({ relation, thing, occurrence }));
  return [
    ...linked("Within", segmentLevels[depth - 1]),
    ...linked("Holds", segmentLevels[depth + 1]),
  ];
}
