// A table that sorts all its rows but puts one page of them in the document, or all on paper.
"use strict";

// A column has the `name` of a field and a `title`. It may have:
//   className  "number", or "long" to wrap; and "usual" or "extra" to give way on narrow screens
//   show       (value, row) => what the cell holds
//   order      (value) => what it is sorted by
// With `details(row)`, a row opens to show what that returns. "change" fires when the reader
// sorts, turns a page or opens a row.
class Table extends EventTarget {
  static PAGE = 25;
  static collator = new Intl.Collator("en", { numeric: true });

  constructor(holder, { columns, rows, whenEmpty = "None.", details = null }) {
    super();
    Object.assign(this, { holder, columns, rows, whenEmpty, details, wanted: () => true });
    Object.assign(this, { sorted: rows, sorting: null, page: 0, opened: null, printing: false });
    this.headers = columns.map((column) => {
      const sort = () => this.sortBy(column.name, this.isSortedUpBy(column) ? -1 : 1);
      const properties = { scope: "col", abbr: column.title, className: column.className ?? "" };
      return el("th", properties, el("button", { onclick: sort }, column.title));
    });
    this.body = el("tbody");
    this.pagers = [this.makePager(), this.makePager()];
    this.pagers[0].status.role = "status";
    const table = el("table", {}, el("thead", {}, el("tr", {}, ...this.headers)), this.body);
    const [above, below] = this.pagers.map((pager) => pager.element);
    holder.append(above, el("div", { className: "table", hidden: !rows.length }, table), below);
    onPrint((printing) => {
      this.printing = printing;
      this.draw();
    });
    this.filter(this.wanted);
  }

  get pageCount() {
    return Math.max(Math.ceil(this.shown.length / Table.PAGE), 1);
  }

  makePager() {
    const status = remark();
    const back = control("Previous", () => this.turnByHand(this.page - 1));
    const next = control("Next", () => this.turnByHand(this.page + 1));
    const page = el("input", { className: "control", type: "number", min: 1, ariaLabel: "Page" });
    page.onchange = () => this.turnByHand((page.valueAsNumber || 1) - 1);
    const controls = el("span", { className: "controls" }, back, page, next);
    const element = el("div", { className: "pager" }, status, controls);
    return { element, status, controls, back, page, next };
  }

  isSortedUpBy(column) {
    return this.sorting?.name === column.name && this.sorting.sign > 0;
  }

  // `sign` is 1 or -1. Blank cells come last either way. An unknown name undoes the sorting.
  sortBy(name, sign) {
    const column = this.columns.find((each) => each.name === name);
    this.sorting = column ? { name, sign } : null;
    this.headers.forEach((header, at) => {
      header.ariaSort = this.columns[at] !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    this.sorted = column ? Table.sort(this.rows, column, sign) : this.rows;
    this.filter(this.wanted, null);
  }

  static sort(rows, { name, order = (value) => value }, sign) {
    const isBlank = (row) => (row[name] ?? "") === "";
    const compare = (a, b) => (typeof a === "number" ? a - b : Table.collator.compare(a, b));
    const filled = rows.filter((row) => !isBlank(row)).map((row) => [order(row[name]), row]);
    filled.sort(([a], [b]) => sign * compare(a, b));
    return filled.map(([, row]) => row).concat(rows.filter(isBlank));
  }

  // Lists the rows that are `wanted`, at the page that holds the row `kept`, or else the first.
  filter(wanted, kept = this.opened) {
    this.wanted = wanted;
    this.shown = this.sorted.filter(wanted);
    this.turnTo(Math.floor(this.shown.indexOf(kept) / Table.PAGE));
  }

  turnTo(page) {
    this.page = clamp(Math.floor(page), 0, this.pageCount - 1);
    this.draw();
    this.dispatchEvent(new Event("change"));
  }

  // A page is read from its top, where the upper buttons stay put however long the rows are.
  turnByHand(page) {
    const [above, below] = this.pagers;
    const used = ["back", "page", "next"].find((name) => below[name] === document.activeElement);
    this.turnTo(page);
    if (!used) return;
    above.element.scrollIntoView({ block: "start" });
    above[used].focus({ preventScroll: true });
  }

  // Opens a row, or with null closes the one that is open, and gives it the focus.
  open(row) {
    const touched = row ?? this.opened;
    const top = () => this.lines.get(touched)?.getBoundingClientRect().top;
    const before = top();
    this.opened = row;
    this.filter(this.wanted, touched);
    if (before !== undefined)
      scrollBy(0, top() - before); // a row above it may have closed
    else this.lines.get(touched)?.scrollIntoView({ block: "start" });
    this.lines.get(touched)?.querySelector("button").focus();
  }

  draw() {
    const first = this.printing ? 0 : this.page * Table.PAGE;
    const rows = this.shown.slice(first, this.printing ? Infinity : first + Table.PAGE);
    this.lines = new Map(rows.map((row) => [row, this.lineOf(row)]));
    fill(this.body, [...this.lines.values()]);
    this.lines.get(this.opened)?.after(this.detailsOf(this.opened));

    const range = `${number(first + 1)} to ${number(first + rows.length)}`;
    const whenNone = this.rows.length ? "Nothing matches." : this.whenEmpty;
    for (const { status, controls, back, page, next } of this.pagers) {
      status.textContent = rows.length ? `${range} of ${number(this.shown.length)}` : whenNone;
      controls.hidden = this.pageCount === 1;
      // A button that was really disabled would drop the keyboard's focus.
      back.ariaDisabled = String(this.page === 0);
      next.ariaDisabled = String(this.page === this.pageCount - 1);
      Object.assign(page, { max: this.pageCount, value: this.page + 1 });
    }
    this.pagers[0].element.hidden = rows.length > 0 && rows.length === this.rows.length;
    this.pagers[1].element.hidden = this.pageCount === 1 || this.printing;
  }

  lineOf(row) {
    const cells = this.columns.map(({ name, className = "", show = (value) => [value] }) => {
      const contents = (row[name] ?? "") === "" ? [] : show(row[name], row);
      return el("td", { className }, el("div", {}, ...contents));
    });
    if (!this.details) return el("tr", {}, ...cells);
    const isOpen = row === this.opened;
    cells[0].append(el("button", { ariaExpanded: String(isOpen) }, cells[0].firstChild));
    const onclick = () => this.open(isOpen ? null : row);
    return el("tr", { className: isOpen ? "opens open" : "opens", onclick }, ...cells);
  }

  detailsOf(row) {
    const cell = el("td", { colSpan: this.columns.length }, this.details(row));
    return el("tr", { className: "details" }, cell);
  }
}

// Text as it is searched: "dvorak" finds Dvořák, "oneill" O’Neill, and "bwv 66" BWV66.6.
const SPELLED_OUT = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  "♭": "b",
  "♯": "#",
};
const SPELLED_OUT_LETTERS = new RegExp(`[${Object.keys(SPELLED_OUT).join("")}]`, "g");
const searchable = (text) =>
  ` ${text}`
    .replace(/['`´ʹʻʼ‘’‛′]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(SPELLED_OUT_LETTERS, (letter) => SPELLED_OUT[letter])
    .replace(/(\p{L})(?=\d)|(\d)(?=\p{L})/gu, "$& ")
    .replace(/[^\p{L}\p{N}#]+/gu, " ");

// A test of whether `searchable` text has all the words of a query. Numbers and short words must
// begin a word; a longer one may lie inside another, as "lied" does in "Wiegenlied".
function hasWordsOf(query) {
  const words = searchable(query).split(" ").filter(Boolean);
  const parts = words.map((word) => (/^([a-z#]{1,3}|\d+)$/.test(word) ? ` ${word}` : word));
  return (text) => parts.every((part) => text.includes(part));
}
