// What holds for a whole panel, whoever made its controls.
const PATIENCE = 5000;
const POLL = 60;
const PAUSE = 450;
const DRAWING = 250;
const GONE = ["dead", "restarting", "autorestarting", "terminating"];

function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function tell(model, message) {
  try {
    model.send(message);
  } catch {
    // The kernel is gone, and the banner says so.
  }
}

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
      tell(model, { call });
    });
}

// Slow work is fetched by the page, so no answer can be sent before the page is there to take it.
function awaitWork({ model, call, signal }) {
  let polling = false;
  const poll = async () => {
    if (polling) return;
    polling = true;
    while (model.get("working") && !signal.aborted) {
      await Promise.race([call(), new Promise((resolve) => setTimeout(resolve, PATIENCE))]);
      await new Promise((resolve) => setTimeout(resolve, POLL));
    }
    polling = false;
  };
  model.on("change:working", poll);
  poll();
}

// Without its kernel a panel shows a banner in place of its figures, and takes no input.
function watchKernel({ model, root, el, call, signal }) {
  const { gone, reload } = model.get("words");
  const banner = Object.assign(document.createElement("div"), { className: "rk-banner", role: "alert", textContent: gone });
  // While ratingkit is closed, a reload would only swap this advice for the browser's error.
  const reloadIfOpen = () => fetch("/login").then(() => location.reload(), () => banner.animate({ opacity: [0.3, 1] }, 500));
  if (reload) make(banner, "button", { className: "rk-button", textContent: reload, onclick: reloadIfOpen });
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

// A click waits until the kernel has all that was typed. The second click of a double click is dropped, even where
// another button has come under the pointer, and so is any click on a button whose last one is not finished.
function actOnce({ root, call, signal }) {
  let passing;
  const clicked = async (event) => {
    const button = event.target.closest("button.rk-button, a.rk-button[href*='.ipynb']");
    if (!button || button === passing || button.closest(".rk") !== root || button.closest(".rk-banner")) return;
    event.stopPropagation();
    event.preventDefault();
    if (event.detail > 1 || button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await call();
    (passing = button).click();
    passing = null;
    setTimeout(() => call().then(() => (button.ariaDisabled = null)));
  };
  root.addEventListener("click", clicked, { capture: true, signal });
}

// The kernel keeps every key as it is typed. A live box has the page drawn again at a pause, and Enter sends a form.
function followTyping({ model, root, call, signal }) {
  let timer;
  const redraw = () => (clearTimeout(timer), (timer = null), call().then(() => tell(model, {})));
  const typed = ({ target }) => target.closest(".rk-live") && (clearTimeout(timer), (timer = setTimeout(redraw, PAUSE)));
  const pressed = ({ target, key }) => {
    if (key !== "Enter" || !target.matches("input[type=text]")) return;
    if (timer) redraw();
    target.closest(".rk-form")?.querySelector("button.rk-button")?.click();
  };
  root.addEventListener("input", typed, { signal });
  root.addEventListener("focusout", () => timer && redraw(), { signal });
  root.addEventListener("keydown", pressed, { capture: true, signal });
}

// A panel is marked while a key has not reached the kernel. The app then asks before it leaves the page.
function guardTyping({ root, call, signal }) {
  let latest;
  const typed = async (event) => {
    latest = event;
    root.dataset.unsent = "";
    // A box sends one change at a time, so its last may go out only when the first call is answered.
    await call().then(call);
    if (latest === event) delete root.dataset.unsent;
  };
  root.addEventListener("input", typed, { signal });
}

// The club belongs to the tab: it is in the address and in every link of the bar, and all the panels follow it.
function followClub({ model, signal }) {
  let shown = model.get("bar").club;
  const draw = () => {
    const { club, clubs, label, language } = model.get("bar");
    if (shown !== (shown = club)) dispatchEvent(new Event("ratingkit-club"));
    const place = document.getElementById("rk-choices");
    if (!place || !clubs) return;
    const query = new URLSearchParams({ club });
    history.replaceState(null, "", `${location.pathname}?${query}`);
    for (const link of document.querySelectorAll(".rk-top a")) link.search = query;
    const select = place.querySelector("select") ?? make(place, "select");
    const button = place.querySelector("button") ?? make(place, "button");
    select.replaceChildren(...clubs.map(([key, name]) => new Option(name, key)));
    const choose = () => (select.value ? model.send({ club: select.value }) : location.assign("Start.ipynb?club="));
    Object.assign(select, { ariaLabel: label, value: club, onchange: choose });
    Object.assign(button, { textContent: language[1], lang: language[0], onclick: () => model.send({ language: language[0] }) });
  };
  model.on("change:bar", draw);
  draw();
  for (const name of ["focus", "ratingkit-club"]) addEventListener(name, () => tell(model, {}), { signal });
}

// Stock widgets do not tell a screen reader their names and states, and a control that is drawn again drops the focus.
function keepAccessible({ root, signal }) {
  let focused;
  const nameOf = (control) => control.ariaLabel ?? control.labels?.[0]?.textContent ?? control.textContent;
  const tidy = () => {
    for (const handle of root.querySelectorAll(".noUi-handle")) handle.ariaLabel = handle.closest(".widget-slider").querySelector("label").textContent;
    for (const fold of root.querySelectorAll(".rk-fold")) fold.ariaExpanded = fold.matches(".mod-active");
    for (const option of root.querySelectorAll(".widget-toggle-buttons button")) option.ariaPressed = option.matches(".mod-active");
    for (const box of root.querySelectorAll(".rk-live input")) box.ariaInvalid = Boolean(box.closest(".rk-invalid"));
    for (const button of root.querySelectorAll("button.rk-button[title]")) button.ariaLabel = button.title || null;
    for (const bar of root.querySelectorAll(".widget-hprogress")) bar.ariaHidden = "true";
    root.querySelectorAll(".widget-play button").forEach((button, at) => (button.textContent ||= "▶■↻"[at % 3]));
    if (!focused || focused.control.isConnected || document.activeElement !== document.body) return;
    const near = focused.boxes.find((box) => box.isConnected) ?? root;
    const controls = [...near.querySelectorAll("button, input, select, textarea, a")].filter((control) => control.offsetParent);
    (controls.find((control) => nameOf(control) === focused.name) ?? controls.find((control) => control.matches("button")))?.focus({ preventScroll: true });
  };
  const entered = (event) => {
    const boxes = event.composedPath().filter((node) => node.matches?.(".widget-box"));
    focused = { control: event.target, name: nameOf(event.target), boxes };
  };
  let pending;
  const changes = new MutationObserver(() => (pending ??= setTimeout(() => ((pending = null), tidy()), 30)));
  changes.observe(root, { childList: true, subtree: true, attributeFilter: ["class"] });
  root.addEventListener("focusin", entered, { signal });
  signal.addEventListener("abort", () => changes.disconnect());
  // JupyterLab would take Enter and the arrows for its own commands.
  root.dataset.lmSuppressShortcuts = "true";
  tidy();
}

// A link to the rest of the notebook scrolls there, and a fold that is opened comes into sight.
function bringIntoView({ root, call, signal }) {
  const clicked = async ({ target }) => {
    if (target.matches(".rk-onward")) {
      const cells = [...document.querySelectorAll(".jp-Cell")].filter((cell) => cell.offsetParent);
      const next = cells[cells.indexOf(root.closest(".jp-Cell")) + 1];
      Object.assign(next ?? root, { tabIndex: -1 }).focus({ preventScroll: true });
      next?.scrollIntoView({ behavior: "smooth" });
    } else if (target.matches(".rk-fold")) {
      await call();
      setTimeout(() => target.matches(".mod-active") && target.closest(".rk-folds")?.scrollIntoView({ block: "nearest" }), DRAWING);
    }
  };
  root.addEventListener("click", clicked, { signal });
}

export default {
  render({ model, el }) {
    const ended = new AbortController();
    const { signal } = ended;
    const placed = setInterval(() => {
      const root = el.closest(".rk");
      if (!root) return;
      clearInterval(placed);
      const panel = { model, el, root, signal, call: calls(model, signal) };
      for (const setUp of [awaitWork, watchKernel, actOnce, followTyping, guardTyping, followClub, keepAccessible, bringIntoView]) setUp(panel);
    }, 10);
    model.on("msg:custom", ({ go }) => go !== undefined && (go ? location.assign(go) : location.reload()));
    return () => (ended.abort(), clearInterval(placed));
  },
};
