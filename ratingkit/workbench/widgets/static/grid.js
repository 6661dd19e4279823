// A small table to type into. A column with `options` offers them; the first `fixed` columns cannot be changed.
function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

export default {
  render({ model, el }) {
    const table = make(make(el, "div", { className: "rk-scroll rk-grid" }), "table", { className: "rk-table" });
    let shown;
    const save = (rows) => (model.set("value", rows), model.save_changes());
    const draw = () => {
      const [rows, columns, fixed, options] = ["value", "columns", "fixed", "options"].map((name) => model.get(name));
      if (shown === JSON.stringify(rows)) return;
      shown = JSON.stringify(rows);
      table.replaceChildren();
      const head = make(make(table, "thead"), "tr");
      columns.forEach((text) => make(head, "th", { textContent: text }));
      const body = make(table, "tbody");
      rows.forEach((cells, at) => {
        const row = make(body, "tr");
        cells.forEach((text, place) => {
          const cell = make(row, "td");
          if (place < fixed) return (cell.textContent = text);
          const field = make(cell, options[place] ? "select" : "input", { ariaLabel: `${columns[place]} ${at + 1}` });
          options[place]?.forEach(([label, value]) => make(field, "option", { textContent: label, value }));
          field.value = text;
          field.onchange = () => {
            const changed = structuredClone(model.get("value"));
            changed[at][place] = field.value;
            shown = JSON.stringify(changed);
            save(changed);
          };
        });
        if (!fixed) make(make(row, "td"), "button", { textContent: "×", ariaLabel: model.get("words").remove, onclick: () => save(model.get("value").filter((_, other) => other !== at)) });
      });
    };
    if (!model.get("fixed")) make(el, "button", { className: "rk-button", textContent: model.get("words").add, onclick: () => save([...model.get("value"), model.get("columns").map(() => "")]) });
    model.on("change:value", draw);
    draw();
  },
};
