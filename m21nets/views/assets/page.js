// What every page needs. Text reaches the page only through `el`, which never parses markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);

function el(tag, { style = {}, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  element.append(...children.filter((child) => child !== null));
  return element;
}

const swatch = (color) => el("span", { className: "swatch", style: { background: color } });
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Rounding must not turn doubt into certainty.
function percent(share) {
  if (share > 0.99 && share < 1) return "over 99%";
  return share > 0 && share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`;
}
