// A small table to type or paste into. A column with `options` offers them; the first `fixed` columns cannot be changed.
function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// A double click would add two rows, or remove the next one too.
const once = (action) => (event) => event.detail > 1 || action();

export default {
  render({ model, el }) {
    const table = make(make(el, "div", { className: "rk-scroll rk-grid" }), "table", { className: "rk-table" });
    const words = model.get("words");
    let shown;
    const save = (rows) => (model.set("value", rows), model.save_changes());
    const focus = (at, place) => table.tBodies[0].rows[at]?.cells[place].firstElementChild?.focus();
    const insert = (at) => (save(model.get("value").toSpliced(at, 0, model.get("columns").map(() => ""))), focus(at, 0));
    const paste = (event, at, place) => {
      const text = event.clipboardData.getData("text/plain").replace(/[\r\n]+$/, "");
      if (!/[\t\r\n]/.test(text)) return;
      event.preventDefault();
      model.send({ text, at, place });
    };
    const draw = () => {
      const [rows, columns, fixed, options] = ["value", "columns", "fixed", "options"].map((name) => model.get(name));
      if (shown === JSON.stringify(rows)) return;
      shown = JSON.stringify(rows);
      const held = table.contains(document.activeElement) && document.activeElement.closest("td");
      const cursor = held && [held.parentElement.sectionRowIndex, held.cellIndex];
      table.replaceChildren();
      const head = make(make(table, "thead"), "tr");
      columns.forEach((text) => make(head, "th", { textContent: text }));
      if (!fixed) make(head, "td");
      const body = make(table, "tbody");
      rows.forEach((cells, at) => {
        const row = make(body, "tr");
        cells.forEach((text, place) => {
          const cell = make(row, "td");
          if (place < fixed) return (cell.textContent = text);
          const field = make(cell, options[place] ? "select" : "input", { ariaLabel: `${columns[place]} ${at + 1}` });
          options[place]?.forEach(([label, value]) => make(field, "option", { textContent: label, value }));
          field.value = text;
          field.onpaste = (event) => paste(event, at, place);
          field.oninput = () => {
            const changed = structuredClone(model.get("value"));
            changed[at][place] = field.value;
            shown = JSON.stringify(changed);
            save(changed);
          };
        });
        if (fixed) return;
        const actions = make(row, "td", { className: "rk-word" });
        make(actions, "button", { textContent: "+", ariaLabel: words.insert, title: words.insert, onclick: once(() => insert(at + 1)) });
        make(actions, "button", { textContent: "×", ariaLabel: words.remove, title: words.remove, onclick: once(() => save(model.get("value").toSpliced(at, 1))) });
      });
      if (cursor) focus(...cursor);
    };
    if (!model.get("fixed")) make(el, "button", { className: "rk-button rk-link", textContent: words.add, onclick: once(() => insert(model.get("value").length)) });
    model.on("change:value", draw);
    draw();
  },
};
