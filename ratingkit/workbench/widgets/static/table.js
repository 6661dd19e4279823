// One page of a table. The kernel keeps the rest, and does the searching and sorting.
function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

export default {
  render({ model, el }) {
    const words = model.get("words");
    const ask = (change) => (model.set("query", { ...model.get("query"), start: 0, ...change }), model.save_changes());
    const bar = make(el, "div", { className: "rk-pager" });
    make(bar, "input", { type: "search", placeholder: words.search, ariaLabel: words.search, oninput: (event) => ask({ text: event.target.value }) });
    const count = make(bar, "span");
    const turn = (step) => () => ask({ start: model.get("page").start + step * model.get("page").size });
    const back = make(bar, "button", { textContent: "‹", ariaLabel: words.back, onclick: turn(-1) });
    const forth = make(bar, "button", { textContent: "›", ariaLabel: words.forth, onclick: turn(1) });
    const table = make(make(el, "div", { className: "rk-scroll" }), "table", { className: "rk-table" });
    const pick = (at) => {
      model.send(at);
      setTimeout(() => el.closest(".rk-pair")?.querySelector(".rk-calculation b")?.scrollIntoView({ block: "nearest", behavior: "smooth" }), 400);
    };

    const draw = () => {
      const { headings = [], figures, rows = [], start, size, total, long, counted, subject } = model.get("page");
      const { column, down } = model.get("query");
      const focused = [...table.querySelectorAll("button")].indexOf(document.activeElement);
      table.replaceChildren();
      bar.hidden = !long;
      count.textContent = counted ?? "";
      back.disabled = !start;
      forth.disabled = start + size >= total;
      const head = make(make(table, "thead"), "tr");
      headings.forEach((text, at) => {
        const cell = make(head, "th", { className: figures[at] ? "rk-figure" : "", ariaSort: column === at ? (down ? "descending" : "ascending") : null });
        const sort = () => ask({ column: at, down: column === at ? !down : figures[at] });
        make(cell, "button", { textContent: (text || "—") + (column === at ? (down ? " ↓" : " ↑") : ""), onclick: sort });
      });
      const body = make(table, "tbody");
      rows.forEach((cells, at) => {
        const row = make(body, "tr", model.get("pickable") ? { className: "rk-pickable", onclick: () => pick(at) } : {});
        cells.forEach((text, place) => {
          const cell = make(row, "td", { className: figures[place] ? "rk-figure" : text.length < 24 ? "rk-word" : "" });
          // One cell is a button, so that the keyboard can pick the row too.
          (model.get("pickable") && place === subject ? make(cell, "button") : cell).textContent = text;
        });
      });
      table.querySelectorAll("button")[focused]?.focus();
    };
    model.on("change:page", draw);
    draw();
  },
};
