// What every page needs. Text reaches the page only through `el` and `svg`, which never parse markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);
const present = (children) => children.filter((child) => child !== null);

function el(tag, { style = {}, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  element.append(...present(children));
  return element;
}

function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

// Unlike `replaceChildren(...many)`, this takes more children than a call can have arguments.
function fill(element, children) {
  const fragment = new DocumentFragment();
  for (const child of present(children)) fragment.append(child);
  element.replaceChildren(fragment);
}

// `Map.groupBy`, which many phones still lack.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const swatch = (color) => el("span", { className: "swatch", style: { background: color } });
const remark = (...text) => el("span", { className: "remark" }, ...text);
const control = (text, onclick, properties = {}) =>
  el("button", { className: "control", onclick, ...properties }, text);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const number = new Intl.NumberFormat("en").format;
const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Every view of both pages counts in these words.
function occurrenceCount(all, exact, isMotif) {
  const total = counted(all, "occurrence");
  const varied = all - exact;
  if (exact && varied) return `${total}: ${number(exact)} exact, ${number(varied)} varied`;
  return isMotif ? `${total}, all exact` : total;
}

// Rounding must not turn doubt into certainty.
function percent(share) {
  if (share > 0.99) return "over 99%";
  return share > 0 && share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`;
}

// Calls `change(true)` before the page is laid out for paper, and `change(false)` afterwards.
function onPrint(change) {
  let printing = false;
  const set = (now) => now !== printing && change((printing = now));
  addEventListener("beforeprint", () => set(true));
  addEventListener("afterprint", () => set(false));
  matchMedia("print").addEventListener("change", ({ matches }) => set(matches));
}

// Offers an <svg> as a file. It must carry its own styles, since the page's stay behind.
function saveSvg(picture, name) {
  const copy = picture.cloneNode(true);
  const { width, height } = copy.viewBox.baseVal;
  for (const [side, size] of Object.entries({ width, height })) copy.setAttribute(side, size);
  copy.style.background = "#fff";
  const text = new XMLSerializer().serializeToString(copy).replace(/[\0-\x08\v\f\x0e-\x1f]/g, " ");
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  el("a", { href, download: `${name}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
