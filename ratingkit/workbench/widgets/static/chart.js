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

export default {
  render({ model, el }) {
    const plot = el.appendChild(document.createElement("div"));
    let Plotly, pending;
    const draw = () => {
      pending = false;
      const { data, layout } = structuredClone(model.get("figure"));
      plot.hidden = !data;
      plot.style.height = `${layout?.height ?? 0}px`;
      if (!Plotly || !data || !el.clientWidth) return;
      plot.setAttribute("role", "img");
      plot.setAttribute("aria-label", layout.title.text);
      Plotly.react(plot, data, { ...layout, width: el.clientWidth }, { ...model.get("config"), responsive: false });
    };
    // Of several quick changes, only the last is drawn.
    const later = () => (pending ||= Boolean(setTimeout(draw)));
    let width;
    const sizes = new ResizeObserver(() => width !== (width = el.clientWidth) && later());
    sizes.observe(el);
    model.on("change:figure", later);
    plotly(model).then((loaded) => ((Plotly = loaded), draw()));
    draw();
    return () => (sizes.disconnect(), Plotly?.purge(plot));
  },
};
