// The transition map, drawn by cytoscape at the positions that the graph files have too.
"use strict";

const map = data.map && drawMap(data.map);

function drawMap({ nodes, edges, fontSize, viewpoint }) {
  const box = $("map");
  $("map-section").hidden = false;
  $("viewpoint").textContent = viewpoint;
  const em = fontSize;
  // A node has only one label, so a motif's name goes on it as a picture.
  const badge = (node) => {
    const canvas = el("canvas");
    const context = contextOf(canvas, 100, 100);
    Object.assign(context, { font: "bold 42px sans-serif", textBaseline: "middle" });
    write(context, `M${node.data("motif")}`, 50, 53, "#fff", "center");
    return canvas.toDataURL();
  };
  const style = {
    node: {
      width: "data(diameter)",
      height: "data(diameter)",
      "background-color": "data(color)",
      label: "data(label)",
      color: INK,
      "font-size": em,
      "min-zoomed-font-size": 4,
      "font-family": "DejaVu Sans, Arial, sans-serif",
      "text-valign": "bottom",
      "text-margin-y": 0.15 * em,
      "text-events": "yes",
      "text-background-color": "#fff",
      "text-background-opacity": 0.8,
    },
    "node[role = 'motif']": { "background-image": badge, "background-fit": "contain" },
    edge: { width: 0.08 * em, "line-color": "data(color)", opacity: "data(opacity)", events: "no" },
    "node.dimmed": { opacity: 0.35 },
    "edge.dimmed": { opacity: 0.12 },
    "edge.ancestor": { width: 0.12 * em, opacity: 1 },
    "edge.parent": { width: 0.25 * em, opacity: 1 },
    "node.parent": { "outline-width": 0.1 * em, "outline-color": INK, "outline-offset": 0.1 * em },
    "node.chosen": { "outline-width": 0.25 * em, "outline-color": INK, "outline-offset": 0.1 * em },
    "node.cursor": {
      "overlay-color": ACCENT,
      "overlay-opacity": 0.25,
      "overlay-padding": 0.5 * em,
      opacity: 1,
    },
  };
  const graph = cytoscape({
    container: box,
    elements: {
      nodes: nodes.map((node, id) => ({
        data: { ...node, id: `${id}` },
        position: { x: node.x, y: node.y },
      })),
      edges: edges.map((edge, id) => ({ data: { ...edge, id: `e${id}` } })),
    },
    style: Object.entries(style).map(([selector, rules]) => ({ selector, style: rules })),
    layout: { name: "preset", fit: false },
    maxZoom: 22 / em,
    autoungrabify: true,
    autounselectify: true,
  });
  const indexOf = (node) => Number(node.id());
  const whole = graph.elements().boundingBox();

  // Bring a node as near to the middle as it can come without showing what lies beyond the map.
  function center(node) {
    const [zoom, view] = [graph.zoom(), graph.extent()];
    const corner = (axis, size) => {
      const [first, spare] = [whole[`${axis}1`] - em, whole[size] + 2 * em - view[size]];
      return (
        first +
        (spare < 0 ? spare / 2 : clamp(node.position(axis) - view[size] / 2 - first, 0, spare))
      );
    };
    graph.pan({ x: -zoom * corner("x", "w"), y: -zoom * corner("y", "h") });
  }
  function reveal(node) {
    const [{ x1, x2, y1, y2 }, view] = [node.boundingBox(), graph.extent()];
    if (x1 < view.x1 || x2 > view.x2 || y1 < view.y1 || y2 > view.y2) center(node);
  }
  const mainNode = () => graph.$id(`${Math.max(choice.thing?.node ?? motifs[0]?.node ?? 0, 0)}`);

  function fit() {
    graph.minZoom(1e-6).fit(undefined, 12);
    graph.minZoom(graph.zoom() / 2);
  }
  function zoomBy(factor) {
    const renderedPosition = { x: graph.width() / 2, y: graph.height() / 2 };
    if (factor) graph.zoom({ level: graph.zoom() * factor, renderedPosition });
    else fit();
  }
  bindZoom("map", box, zoomBy);

  // Where the whole map would be too small to read, open on the first motif.
  let openedAt = null;
  function open() {
    if (openedAt === graph.width()) return;
    openedAt = graph.width();
    fit();
    if (graph.zoom() * em < 6) graph.zoom(9 / em);
    center(mainNode());
  }
  graph.on("resize", open);
  open();

  // The wheel scrolls the page until the reader has entered the map.
  $("map-section").addEventListener(
    "wheel",
    (event) => {
      if (document.activeElement !== box && !event.ctrlKey) event.stopPropagation();
    },
    true,
  );
  graph.on("tapstart", () => box.focus({ preventScroll: true, focusVisible: false }));

  function describe(node) {
    const { label, pattern, count, role, motif } = node.data();
    const kin = {
      motif: `M${motif}`,
      variant: `a variant of M${motif}`,
      fragment: `part of M${motif}`,
    };
    const facts = [label, pattern === label ? "" : pattern, counted(count, "time"), kin[role]];
    $("map-readout").textContent = facts.filter(Boolean).join(" · ");
  }
  graph.on("mouseover", "node", ({ target }) => {
    box.style.cursor = "pointer";
    describe(target);
  });
  graph.on("mouseout", "node", () => (box.style.cursor = ""));
  graph.on("tap", ({ target }) =>
    choice.choose(target === graph ? null : thingAt(indexOf(target))),
  );

  choice.addEventListener("choice", () =>
    graph.batch(() => {
      const { thing } = choice;
      const chosen = graph.$id(`${thing?.node}`);
      const family = graph.nodes().filter((node) => node.data("motif") === thing?.rank);
      graph.elements().removeClass("dimmed ancestor parent chosen");
      $("map-readout").textContent =
        thing?.rank && chosen.empty() ? `${thing.name} is not on this map.` : "";
      if (chosen.empty()) return;
      describe(chosen);
      const ancestors = chosen.predecessors().addClass("ancestor");
      graph.elements().difference(ancestors.union(chosen).union(family)).addClass("dimmed");
      chosen.addClass("chosen").incomers().addClass("parent");
      reveal(chosen);
    }),
  );

  // Arrow keys move a cursor to the nearest node in their direction; left and right keep to a row.
  const DIRECTIONS = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
  };
  let cursor = null;
  function moveTo(node) {
    cursor?.removeClass("cursor");
    cursor = node?.addClass("cursor") ?? null;
    if (!node) return;
    describe(node);
    reveal(node);
  }
  function neighbour([right, down]) {
    const from = cursor.position();
    const cost = (node) => {
      const [x, y] = [node.position("x") - from.x, node.position("y") - from.y];
      if (right) return y === 0 && x * right > 0 ? Math.abs(x) : Infinity;
      return y * down > 0 ? 1e3 * Math.abs(y) + Math.abs(x) : Infinity;
    };
    return graph.nodes().min(cost).ele ?? cursor;
  }
  box.addEventListener("keydown", (event) => {
    const chooses = event.key === "Enter" || event.key === " ";
    if (!chooses && !(event.key in DIRECTIONS)) return;
    event.preventDefault();
    if (!cursor) moveTo(mainNode());
    else if (chooses) choice.choose(thingAt(indexOf(cursor)));
    else moveTo(neighbour(DIRECTIONS[event.key]));
  });
  box.addEventListener("blur", () => moveTo(null));
  return graph;
}
