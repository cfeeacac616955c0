// A table that sorts and filters all its rows but puts one page of them in the document.
"use strict";

class Table {
  static PAGE = 25;
  static collator = new Intl.Collator("en", { numeric: true });

  // A column has the `name` of a field and a `title`, and may have a `className` and a `show`.
  constructor(section, title, columns, rows, whenEmpty) {
    Object.assign(this, { columns, rows: [...rows], whenEmpty, first: 0, wanted: () => true });
    const control = (tag, properties, ...text) =>
      el(tag, { className: "control", ...properties }, ...text);
    this.search = control("input", {
      type: "search",
      placeholder: "Filter",
      ariaLabel: `Filter: ${title}`,
      hidden: !rows.length,
      oninput: () => this.filter(this.wanted),
    });
    this.headers = columns.map((column) =>
      el(
        "th",
        { scope: "col", className: column.className ?? "" },
        el("button", { onclick: () => this.sort(column) }, column.title),
      ),
    );
    this.body = el("tbody");
    this.status = el("span", { className: "remark", role: "status" });
    this.back = control("button", { onclick: () => this.turn(-1) }, "Previous");
    this.next = control("button", { onclick: () => this.turn(1) }, "Next");
    section.append(
      el("div", { className: "heading" }, el("h2", {}, title), this.search),
      el(
        "div",
        { className: "table", hidden: !rows.length },
        el("table", {}, el("thead", {}, el("tr", {}, ...this.headers)), this.body),
      ),
      el("div", { className: "pager" }, this.status, this.back, this.next),
    );
    section.hidden = false;
    this.filter(this.wanted);
  }

  sort(column) {
    const header = this.headers[this.columns.indexOf(column)];
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of this.headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const compare = column.className === "number" ? (a, b) => a - b : Table.collator.compare;
    const blank = (value) => value === null || value === "";
    this.rows.sort(({ [column.name]: a }, { [column.name]: b }) =>
      blank(a) || blank(b) ? blank(a) - blank(b) : sign * compare(a, b),
    );
    this.filter(this.wanted);
  }

  filter(wanted) {
    const words = Table.plain(this.search.value).split(/\s+/).filter(Boolean);
    const text = (row) =>
      (row.searched ??= Table.plain(this.columns.map(({ name }) => row[name]).join(" ")));
    this.wanted = wanted;
    this.shown = this.rows.filter(
      (row) => wanted(row) && words.every((w) => text(row).includes(w)),
    );
    this.first = 0;
    this.turn(0);
  }

  // So that "dvorak" finds Dvořák, and "Eb" finds E♭.
  static plain(text) {
    const bare = text.normalize("NFD").replace(/\p{M}/gu, "");
    return bare.replaceAll("♭", "b").replaceAll("♯", "#").toLowerCase();
  }

  turn(pages) {
    this.first += pages * Table.PAGE;
    const page = this.shown.slice(this.first, this.first + Table.PAGE);
    const last = this.first + page.length;
    this.body.replaceChildren(
      ...page.map((row) =>
        el(
          "tr",
          {},
          ...this.columns.map(({ name, className = "", show = (value) => [value] }) =>
            el("td", { className }, ...(row[name] === null ? [] : show(row[name], row))),
          ),
        ),
      ),
    );
    this.status.textContent = page.length
      ? `${number(this.first + 1)} to ${number(last)} of ${number(this.shown.length)}`
      : this.rows.length
        ? "Nothing matches."
        : this.whenEmpty;
    this.back.disabled = this.first === 0;
    this.next.disabled = last === this.shown.length;
    this.back.hidden = this.next.hidden = this.shown.length <= Table.PAGE;
  }
}
