// The structure map and the transition map. They come drawn; here they learn to zoom and be chosen.
"use strict";

class MapView {
  static READABLE = 8; // pixels of type, below which a map does not open whole
  static LARGEST_FIT = 14;
  static LARGEST = 28;

  constructor(map) {
    const [section, name] = [$(`${map}-section`), `${map} map`];
    section.hidden = false;
    Object.assign(this, { map, box: $(map), readout: section.querySelector(".readout") });
    this.picture = this.box.appendChild(parseSvg(data.maps[map].svg));
    this.nodes = [];
    for (const node of this.picture.querySelectorAll(".node")) this.nodes[node.dataset.node] = node;
    this.edges = [...this.picture.querySelectorAll(".edge")];
    this.typeSize = parseFloat(getComputedStyle(this.picture.querySelector(".node text")).fontSize);
    this.nodes.forEach((node, at) => this.makeChoosable(node, at));
    this.mainNode = motifs[0]?.nodes[map] ?? 0;
    this.nodes[this.mainNode].tabIndex = 0;

    offerZoom(section, name, this.box, (factor, pointer) => this.zoomBy(factor, pointer));
    offerAsSvg(section, name, () => parseSvg(data.maps[map].svg));
    this.followDrags();
    choice.addEventListener("choice", () => this.showChoice());
    addEventListener("resize", () => this.openedAt !== this.box.offsetWidth && this.open());
    this.open();
  }

  // The scale at which all of it is in view.
  get fit() {
    const { width, height } = this.picture.viewBox.baseVal;
    const tallest = parseFloat(getComputedStyle(this.box).maxHeight) - 4 || Infinity;
    const widest = this.box.offsetWidth - 4;
    return Math.min(widest / width, tallest / height, MapView.LARGEST_FIT / this.typeSize);
  }

  // Where the whole map would be too small to read, it opens on the first motif.
  open() {
    this.openedAt = this.box.offsetWidth;
    this.setScale(Math.max(this.fit, MapView.READABLE / this.typeSize));
    this.reveal(this.nodes[this.mainNode]);
  }

  setScale(scale) {
    this.scale = clamp(scale, this.fit, MapView.LARGEST / this.typeSize);
    this.box.style.setProperty("--width", `${this.scale * this.picture.viewBox.baseVal.width}px`);
  }

  // Zoom, keeping still what is under the pointer, or else in the middle.
  zoomBy(factor, pointer) {
    const [frame, before] = [this.box, this.picture].map((each) => each.getBoundingClientRect());
    const x = pointer?.clientX ?? frame.left + frame.width / 2;
    const y = pointer?.clientY ?? frame.top + frame.height / 2;
    this.setScale(this.scale * factor);
    const after = this.picture.getBoundingClientRect();
    const growth = after.width / before.width;
    this.box.scrollBy(
      after.left + (x - before.left) * growth - x,
      after.top + (y - before.top) * growth - y,
    );
  }

  // Scrolls the map, but never the page.
  reveal(node) {
    const [frame, shape] = [this.box, node].map((each) => each.getBoundingClientRect());
    const shift = (low, high) =>
      shape[low] < frame[low] || shape[high] > frame[high]
        ? (shape[low] + shape[high] - frame[low] - frame[high]) / 2
        : 0;
    this.box.scrollBy(shift("left", "right"), shift("top", "bottom"));
  }

  // A finger scrolls the box by itself.
  followDrags() {
    const LEAST_DRAG = 5; // pixels; less is a click
    let dragged = 0;
    this.box.onpointerdown = () => (dragged = 0);
    this.box.onpointermove = ({ pointerType, buttons, movementX, movementY }) => {
      if (pointerType !== "mouse" || buttons !== 1) return;
      dragged += Math.hypot(movementX, movementY);
      this.box.scrollBy(-movementX, -movementY);
    };
    const swallow = (event) => dragged > LEAST_DRAG && event.stopPropagation();
    this.box.addEventListener("click", swallow, true);
  }

  // The nodes are one stop for the Tab key, and the arrow keys walk among them.
  makeChoosable(node, at) {
    const thing = () => thingAt(this.map, at);
    const describe = () => {
      const { name, label } = thing();
      this.readout.textContent = [name, label, countOf(thing())].filter(Boolean).join(" · ");
    };
    Object.assign(node, { role: "button", tabIndex: -1 });
    node.ariaLabel = data.maps[this.map].nodes[at].name;
    node.onclick = () => choice.choose(thing());
    node.onpointermove = describe;
    node.onfocus = () => {
      for (const other of this.nodes) other.tabIndex = other === node ? 0 : -1;
      describe();
    };
    node.onkeydown = (event) => {
      const ARROWS = {
        ArrowLeft: [-1, 0],
        ArrowRight: [1, 0],
        ArrowUp: [0, -1],
        ArrowDown: [0, 1],
      };
      if (event.key in ARROWS) this.neighbour(node, ...ARROWS[event.key]).focus();
      else if (event.key === "Enter" || event.key === " ") choice.choose(thing());
      else return;
      event.preventDefault();
    };
  }

  // The nearest node in a direction, or the node itself if there is none.
  neighbour(node, right, down) {
    const ASIDE = 3; // how much more a step across the direction counts than one along it
    const middle = (each) => {
      const { x, y, width, height } = each.querySelector(".shape").getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    };
    const [fromX, fromY] = middle(node);
    let [best, least] = [node, Infinity];
    for (const other of this.nodes) {
      const [x, y] = middle(other);
      const along = (x - fromX) * right + (y - fromY) * down;
      const cost = along + ASIDE * Math.abs((x - fromX) * down + (y - fromY) * right);
      if (along > 1 && cost < least) [best, least] = [other, cost];
    }
    return best;
  }

  // The chosen node stands out with what it is made from, and with what it goes straight into.
  showChoice() {
    const chosen = choice.thing?.nodes?.[this.map];
    const endsOf = ({ dataset }) => [Number(dataset.source), Number(dataset.target)];
    const edgesInto = groupBy(this.edges, (edge) => endsOf(edge)[1]);
    const sources = new Set([chosen]);
    for (const node of sources) {
      for (const edge of edgesInto.get(node) ?? []) sources.add(endsOf(edge)[0]);
    }
    const related = new Set(sources);
    for (const edge of this.edges) {
      const [from, to] = endsOf(edge);
      edge.classList.toggle("related", sources.has(to) || from === chosen);
      if (from === chosen) related.add(to);
    }
    this.nodes.forEach((node, at) => {
      node.classList.toggle("related", related.has(at));
      node.ariaPressed = String(at === chosen);
    });
    this.box.classList.toggle("choosing", chosen !== undefined);
    if (chosen !== undefined) this.reveal(this.nodes[chosen]);
  }
}

for (const map of Object.keys(data.maps)) new MapView(map);
if (data.maps.transition) {
  const { viewpoint, nodes, fullSize } = data.maps.transition;
  $("viewpoint").textContent = viewpoint;
  if (fullSize > nodes.length) {
    const sizes = `${nodes.length} nodes, where map.graphml has ${number(fullSize)}`;
    $("viewpoint").parentNode.append(`To stay readable, this one has ${sizes}.`);
  }
}
