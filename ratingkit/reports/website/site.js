// Searches and sorts the whole list. The rows of its other pages come as scripts, which load from a folder too.
const MOST_ROWS = 3000;
const scripts = document.currentScript.dataset.rows.split(" ").filter(Boolean);
const search = document.getElementById("search");
const bodies = [...document.querySelectorAll(".players tbody")];
const own = bodies.map((body) => [...body.rows]);
const pages = scripts.length ? [] : [own];
let sorting, loading;

function addRows(number, lists) {
  pages[number] = bodies.map((_, at) => [...Object.assign(document.createElement("tbody"), { innerHTML: lists[at] ?? "" }).rows]);
}

function load(src) {
  return new Promise((onload) => document.body.append(Object.assign(document.createElement("script"), { src, onload, onerror: onload })));
}

const plain = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");

// Blank cells come last, whichever way the list is sorted.
function sorted(rows, { column, sign, isFigure }) {
  const { compare } = new Intl.Collator(document.documentElement.lang);
  const figure = (text) => Number(text.replace("−", "-").replace(",", "."));
  const order = isFigure ? (a, b) => figure(a) - figure(b) : compare;
  const keyed = rows.map((row) => [row.cells[column].textContent.trim(), row]);
  return keyed.sort(([a], [b]) => !a - !b || sign * order(a, b)).map(([, row]) => row);
}

async function show() {
  await (loading ??= Promise.all(scripts.map(load)));
  const words = plain(search.value).split(/\s+/).filter(Boolean);
  const isAsked = words.length > 0 || Boolean(sorting);
  const matches = (row) => words.every((word) => (row.text ??= plain([...row.cells].map((cell) => cell.textContent).join(" "))).includes(word));
  bodies.forEach((body, at) => {
    const found = isAsked ? pages.flatMap((page) => page[at]).filter(matches) : own[at];
    const rows = sorting ? sorted(found, sorting) : found;
    body.replaceChildren(...(isAsked && scripts.length ? rows.slice(0, MOST_ROWS) : rows));
    body.closest("section").hidden = !rows.length;
  });
  document.getElementById("nobody").hidden = bodies.some((body) => body.rows.length);
}

search.addEventListener("input", show);
for (const cell of document.querySelectorAll(".players th")) {
  cell.addEventListener("click", () => {
    const [column, isFigure] = [cell.cellIndex, cell.className === "n"];
    const sign = sorting?.column === column ? -sorting.sign : isFigure && column > 0 ? -1 : 1;
    sorting = { column, sign, isFigure };
    for (const other of document.querySelectorAll(".players th")) {
      other.ariaSort = other.cellIndex !== column ? null : sign > 0 ? "ascending" : "descending";
    }
    show();
  });
}
if (search.value) show();
