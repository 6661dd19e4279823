// What holds for a whole panel, whoever made its controls.
const PATIENCE = 5000;
const DRAWING = 200;
const GONE = ["dead", "restarting", "autorestarting", "terminating"];

// The kernel takes messages in order, so its answer to a call says that all before the call is done.
function calls(model, signal) {
  const waiting = new Map();
  const answered = ({ answer }) => (waiting.get(answer)?.(), waiting.delete(answer));
  model.on("msg:custom", answered);
  signal.addEventListener("abort", () => model.off("msg:custom", answered));
  return () =>
    new Promise((resolve) => {
      const call = Math.random();
      waiting.set(call, resolve);
      model.send({ call });
    });
}

// Without its kernel a panel shows a banner in place of its figures, and takes no input.
function watchKernel(model, root, el, call, signal) {
  const { gone, reload } = model.get("words");
  const banner = Object.assign(document.createElement("div"), { className: "rk-banner", role: "alert", textContent: gone });
  if (reload) banner.append(Object.assign(document.createElement("button"), { className: "rk-button", textContent: reload, onclick: () => location.reload() }));
  const alive = (yes) => {
    root.classList.toggle("rk-gone", !yes);
    for (const part of root.children) part.inert = !yes && !part.contains(el);
    yes ? banner.remove() : el.append(banner);
  };
  const kernel = model.widget_manager.kernel;
  let asked = 0;
  const ask = () => {
    asked ||= Date.now();
    call().then(() => ((asked = 0), alive(true)));
  };
  const lost = () => alive(false);
  const listeners = [
    [kernel?.statusChanged, (_, status) => GONE.includes(status) && lost()],
    [kernel?.connectionStatusChanged, (_, status) => (status === "connected" ? ask() : lost())],
    // A kernel that has work to do is slow to answer, but it is there.
    [kernel?.iopubMessage, (_, { header }) => (header.msg_type === "shutdown_reply" ? lost() : (asked &&= Date.now()))],
  ];
  listeners.forEach(([source, listener]) => source?.connect(listener));
  for (const name of ["pointerup", "keyup"]) root.addEventListener(name, () => asked || ask(), { signal });
  const timer = setInterval(() => asked && Date.now() - asked > PATIENCE && kernel?.status !== "busy" && lost(), 1000);
  signal.addEventListener("abort", () => (clearInterval(timer), listeners.forEach(([source, listener]) => source?.disconnect(listener))));
}

// The second click of a double click is dropped, even where another button has come under the pointer.
// So is any click on a button whose last one the kernel has not finished with.
function actOnce(root, call, signal) {
  const clicked = (event) => {
    const button = event.target.closest("button");
    if (!button || button.closest(".rk-pager, .rk-banner")) return;
    if (event.detail > 1 || button.ariaDisabled) return event.stopPropagation();
    button.ariaDisabled = "true";
    setTimeout(() => call().then(() => (button.ariaDisabled = null)));
  };
  root.addEventListener("click", clicked, { capture: true, signal });
}

// The side scrolls by itself, so what a click opens or says there may lie below its edge.
function keepInSight(root, call, signal) {
  const clicked = ({ target }) => {
    const button = target.closest(".rk-side button");
    const reveal = () => {
      const said = button.closest(".widget-vbox")?.querySelector(".rk-error, .rk-done, .rk-asked");
      const opened = button.matches(".rk-fold.mod-active") && button.nextElementSibling;
      for (const part of [opened, opened ? button : said]) part && part.scrollIntoView({ block: "nearest" });
    };
    if (button) setTimeout(() => call().then(() => setTimeout(reveal, DRAWING)));
  };
  root.addEventListener("click", clicked, { signal });
}

// A comma is a decimal sign, unless it plainly parts the thousands of an English number.
function readNumbers(model, root, signal) {
  const plain = (typed) => {
    const text = typed.replace(/\s/g, "").replace(/[−–]/, "-");
    const thousands = model.get("language") === "en" && /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text);
    return thousands ? text.replaceAll(",", "") : text.replace(",", ".");
  };
  const changed = ({ target }) => target.inputMode === "decimal" && (target.value = plain(target.value));
  const typed = new WeakSet();
  const left = (event) => {
    const readout = event.target;
    if (!readout.matches(".widget-readout") || (event.type === "keydown" && event.key !== "Enter")) return;
    // A readout shows a rounded figure, which must not become the value just because the cursor passed through.
    if (!typed.delete(readout)) return event.stopPropagation(), event.preventDefault();
    readout.textContent = plain(readout.textContent);
    const slider = readout.closest(".widget-slider").className.match(/rk-exact-(\w+)/)?.[1];
    const value = Number(readout.textContent || NaN);
    if (!slider || !Number.isFinite(value)) return;
    event.stopPropagation();
    event.preventDefault();
    model.widget_manager.get_model(slider).then((widget) => widget.send({ typed: value }));
  };
  root.addEventListener("change", changed, { capture: true, signal });
  root.addEventListener("input", ({ target }) => typed.add(target), { capture: true, signal });
  for (const name of ["keydown", "blur", "focusout"]) root.addEventListener(name, left, { capture: true, signal });
}

function tidy(root) {
  // A browser's own number box drops the comma that its language does not use.
  root.querySelectorAll("input[type=number]").forEach((box) => Object.assign(box, { type: "text", inputMode: "decimal" }));
  // Several views of the same results meet the same fault.
  const said = new Set();
  for (const error of root.querySelectorAll(".rk-error")) {
    if (error.parentElement.offsetParent) error.hidden = said.size === said.add(error.textContent).size;
  }
  for (const handle of root.querySelectorAll(".noUi-handle:not([aria-label])")) {
    handle.ariaLabel = handle.closest(".widget-slider").querySelector("label").textContent;
  }
}

export default {
  render({ model, el }) {
    const ended = new AbortController();
    const { signal } = ended;
    const changes = new MutationObserver(() => tidy(el.closest(".rk") ?? el));
    const placed = setInterval(() => {
      const root = el.closest(".rk");
      if (!root) return;
      clearInterval(placed);
      const call = calls(model, signal);
      watchKernel(model, root, el, call, signal);
      actOnce(root, call, signal);
      keepInSight(root, call, signal);
      readNumbers(model, root, signal);
      addEventListener("focus", () => model.send({}), { signal });
      changes.observe(root, { childList: true, subtree: true });
      tidy(root);
    }, 20);
    // A reform that came with the address has been opened. A reload should bring what is saved.
    if (new URLSearchParams(location.search).has("reform")) history.replaceState(null, "", location.pathname);
    model.on("msg:custom", ({ go }) => go !== undefined && (go ? location.assign(go) : location.reload()));
    return () => (ended.abort(), clearInterval(placed), changes.disconnect());
  },
};
