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
    const pressable = (element, action) => Object.assign(element, { tabIndex: 0, onclick: action, onkeydown: (event) => event.key === "Enter" && action() });
    const pick = (at) => {
      model.send(at);
      setTimeout(() => el.closest(".rk-result")?.querySelector(".rk-card")?.scrollIntoView({ block: "nearest", behavior: "smooth" }), 500);
    };

    const draw = () => {
      const { headings = [], figures, rows = [], start, size, total, long, pickable, counted } = model.get("page");
      const { column, down } = model.get("query");
      const focused = [...table.querySelectorAll("[tabindex]")].indexOf(document.activeElement);
      table.replaceChildren();
      bar.hidden = !long;
      count.textContent = counted ?? "";
      back.disabled = !start;
      forth.disabled = start + size >= total;
      const head = make(make(table, "thead"), "tr");
      headings.forEach((text, at) => {
        const cell = make(head, "th", { textContent: text + (column === at ? (down ? " ↓" : " ↑") : ""), className: figures[at] ? "rk-figure" : "" });
        pressable(cell, () => ask({ column: at, down: column === at ? !down : figures[at] }));
      });
      const body = make(table, "tbody");
      rows.forEach((cells, at) => {
        const row = make(body, "tr");
        cells.forEach((text, place) => make(row, "td", { textContent: text, className: figures[place] ? "rk-figure" : text.includes(" ") ? "" : "rk-word" }));
        if (pickable) pressable(row, () => pick(at)).className = "rk-pickable";
      });
      table.querySelectorAll("[tabindex]")[focused]?.focus();
    };
    model.on("change:page", draw);
    draw();
  },
};
