const TALLEST = 308;
const TITLE = 32;
const PRINT_WIDTH = 700;

// Unless the page has loaded it, plotly.js is asked from the kernel once a page, by whichever chart comes first.
function plotly(model) {
  const page = (globalThis.ratingkitPlotly ??= {});
  page.ready ??= new Promise((resolve) => (page.resolve = resolve));
  const ask = () => {
    if (page.loaded || Date.now() - (page.asked ?? 0) < 8000) return;
    page.asked = Date.now();
    model.send("plotly");
  };
  model.on("msg:custom", async (_, [source]) => {
    if (page.loaded) return;
    page.loaded = true;
    const text = ["const define = undefined, module = { exports: {} }, exports = module.exports;", source, "\nexport default module.exports;"];
    page.resolve((await import(URL.createObjectURL(new Blob(text, { type: "text/javascript" })))).default);
  });
  ask();
  const again = setInterval(ask, 2000);
  return page.ready.finally(() => clearInterval(again));
}

// A figure is made for white paper. On screen it takes the colours of the page, which may be dark.
function themed(figure, el) {
  const [ink, paper, line] = ["--ink", "--paper", "--line"].map((name) => getComputedStyle(el).getPropertyValue(name));
  const colours = { "#000000": ink, "#333333": ink, white: paper, "#e8e8e8": line };
  const themed = JSON.parse(JSON.stringify(figure), (key, value) => (key.endsWith("color") && colours[value]) || value);
  if (figure.layout.paper_bgcolor === "white") themed.layout.font = { color: ink, ...themed.layout.font };
  return themed;
}

// A report prints this picture of a reader's own figure, zoomed as it is on screen, but on white paper.
async function sendPicture(Plotly, plot, model) {
  const figure = model.get("figure");
  const { paper_bgcolor, plot_bgcolor, font } = figure.layout;
  const layout = { ...plot.layout, paper_bgcolor, plot_bgcolor, font };
  const size = { width: PRINT_WIDTH, height: layout.height, scale: 2 };
  const encoded = await Plotly.toImage({ data: plot.data, layout }, { ...size, format: "png", imageDataOnly: true });
  if (model.get("figure") !== figure) return;
  model.send("picture", undefined, [Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)).buffer]);
}

export default {
  render({ model, el }) {
    // The title stands above the plot as text, since plotly would cut a long one off.
    const caption = el.appendChild(Object.assign(document.createElement("div"), { className: "rk-caption" }));
    const plot = el.appendChild(document.createElement("div"));
    let Plotly, pending;
    const draw = () => {
      pending = false;
      const { data, layout } = themed(model.get("figure"), el);
      caption.textContent = new DOMParser().parseFromString(layout.title?.text ?? "", "text/html").body.textContent;
      if (layout.margin?.t) layout.margin.t -= TITLE;
      layout.height -= TITLE;
      delete layout.title;
      if (layout.yaxis?.type !== "category") layout.height = Math.min(layout.height, TALLEST);
      plot.style.height = `${layout.height}px`;
      if (!Plotly || !el.clientWidth) return;
      plot.setAttribute("role", "figure");
      plot.setAttribute("aria-label", caption.textContent);
      Plotly.react(plot, data, { ...layout, width: el.clientWidth }, { ...model.get("config"), responsive: false, displayModeBar: false });
      if (!plot.isWatched) for (const event of ["plotly_relayout", "plotly_restyle"]) plot.on(event, picture);
      plot.isWatched = true;
      picture();
    };
    const picture = () => model.get("pictured") && plot.data && sendPicture(Plotly, plot, model);
    model.on("change:pictured", picture);
    // Of several quick changes, only the last is drawn.
    const later = () => (pending ||= Boolean(setTimeout(draw)));
    let width;
    const sizes = new ResizeObserver(() => width !== (width = el.clientWidth) && later());
    sizes.observe(el);
    const themes = new MutationObserver(later);
    themes.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
    model.on("change:figure", later);
    plotly(model).then((loaded) => ((Plotly = loaded), draw()));
    draw();
    return () => (sizes.disconnect(), themes.disconnect(), Plotly?.purge(plot));
  },
};
